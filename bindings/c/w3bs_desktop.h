/* A client of Agentic Desktop Layer, for Linux and macOS. See docs/bindings.md. */
#ifndef W3BS_DESKTOP_H
#define W3BS_DESKTOP_H

#ifdef __cplusplus
extern "C" {
#endif

#define W3BS_DESKTOP_VERSION 1

typedef struct w3bs_desktop w3bs_desktop;

/* The library's W3BS_DESKTOP_VERSION. Use it only if that is the header's. */
int w3bs_desktop_version(void);

/* Connects as that agent. NULL is $W3BS_DESKTOP_AGENT, or else "cli".
 * Returns NULL and sets errno: EINVAL for a bad name, ECONNREFUSED if the layer is not running in this session,
 * EACCES if its folder is another user's. */
w3bs_desktop *w3bs_desktop_connect(const char *agent);

/* Makes one call, such as "windows list", and waits. The arguments are a JSON object in UTF-8, or NULL.
 * Returns the reply's JSON, also if the layer refuses. One thread at a time may call.
 * Returns NULL and sets errno if nothing was sent: EINVAL, EMSGSIZE, ENOMEM or ECONNREFUSED.
 * After ECANCELED or ECONNRESET the outcome is unknown, and the next call connects again. */
char *w3bs_desktop_call(w3bs_desktop *desktop, const char *operation, const char *arguments);

/* Frees a reply. */
void w3bs_desktop_free(char *reply);

/* From another thread: ends the call that is under way, if any, and releases what it holds. */
void w3bs_desktop_cancel(w3bs_desktop *desktop);

/* Releases the agent's held keys and buttons. No call may be under way. */
void w3bs_desktop_close(w3bs_desktop *desktop);

#ifdef __cplusplus
}
#endif
#endif
