#define _GNU_SOURCE
#include "w3bs_desktop.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define PRODUCT "agentic-desktop-layer"
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define FORMAT(buffer, ...) ((size_t)snprintf(buffer, sizeof buffer, __VA_ARGS__) < sizeof buffer)
enum { MAX_NAME = 40, MAX_REQUEST_BYTES = 8 << 20 };

struct w3bs_desktop {
    char token_path[PATH_MAX], runtime[PATH_MAX], session[NAME_MAX];
    pthread_mutex_t lock; /* For the three below. */
    int socket;
    bool is_calling, is_cancelled;
};

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static bool only(const char *text, const char *allowed) { return *text && !text[strspn(text, allowed)]; }

static void *fail(int code) {
    errno = code;
    return NULL;
}

/* As in model/locations.py. */
static bool locate(w3bs_desktop *desktop, const char *agent) {
    char data[PATH_MAX];
    const char *root = variable("W3BS_DESKTOP_HOME", NULL), *home = variable("HOME", "");
    bool fits;
    if (root) {
        fits = FORMAT(data, "%s/data", root) && FORMAT(desktop->runtime, "%s/run", root);
    } else {
#ifdef __APPLE__
        fits = FORMAT(data, "%s/Library/Application Support/" PRODUCT, home) && FORMAT(desktop->runtime, "%s/run", data);
#else
        const char *shared = variable("XDG_DATA_HOME", NULL);
        fits = FORMAT(data, "%s%s/" PRODUCT, shared ? shared : home, shared ? "" : "/.local/share");
        snprintf(desktop->runtime, PATH_MAX, "/run/user/%u", getuid());
        bool is_standard = access(desktop->runtime, F_OK) == 0;
        snprintf(desktop->runtime, PATH_MAX, is_standard ? "/run/user/%u/" PRODUCT : "/tmp/" PRODUCT "-%u", getuid());
#endif
    }
    return fits && FORMAT(desktop->token_path, "%s/tokens/%s", data, agent);
}

/* As in system/linux.py. It stays empty outside any session. */
static bool name_session(w3bs_desktop *desktop) {
#ifdef __APPLE__
    return FORMAT(desktop->session, "aqua");
#else
    const char *wayland = variable("WAYLAND_DISPLAY", NULL), *x11 = variable("DISPLAY", NULL);
    bool fits = true;
    if (wayland) {
        fits = FORMAT(desktop->session, "%s", strrchr(wayland, '/') ? strrchr(wayland, '/') + 1 : wayland);
    } else if (x11) {
        fits = FORMAT(desktop->session, "x11-%s", x11 + (*x11 == ':' ? 1 : strncmp(x11, "unix:", 5) ? 0 : 5));
        char *screen = strrchr(desktop->session, '.');
        if (screen && only(screen + 1, "0123456789")) *screen = '\0';
    }
    for (char *each = desktop->session; *each; each++)
        if (!strchr(ALPHANUMERIC "_.-", *each)) *each = '-';
    return fits;
#endif
}

static int connect_to(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!FORMAT(address.sun_path, "%s", path)) return -1;
#ifdef __APPLE__
    int opened = socket(AF_UNIX, SOCK_STREAM, 0);
#else
    int opened = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
#endif
    if (opened < 0 || connect(opened, (struct sockaddr *)&address, sizeof address) == 0) return opened;
    close(opened);
    return -1;
}

/* The session's broker. Outside any session, it is this user's only one. */
static int open_socket(const w3bs_desktop *desktop) {
    struct stat folder;
    if (lstat(desktop->runtime, &folder) == 0 && (folder.st_uid != geteuid() || !S_ISDIR(folder.st_mode)))
        return errno = EACCES, -1;
    char path[PATH_MAX];
    int found = -1, count = 0;
    glob_t sockets;
    if (*desktop->session) {
        if (FORMAT(path, "%s/%s.sock", desktop->runtime, desktop->session)) found = connect_to(path);
    } else if (FORMAT(path, "%s/*.sock", desktop->runtime) && glob(path, 0, NULL, &sockets) == 0) {
        for (size_t number = 0; number < sockets.gl_pathc; number++) {
            int opened = connect_to(sockets.gl_pathv[number]);
            if (opened >= 0 && count++) close(opened);
            else if (opened >= 0) found = opened;
        }
        globfree(&sockets);
        if (count > 1) found = (close(found), -1);
    }
    if (found < 0) errno = ECONNREFUSED;
    return found;
}

int w3bs_desktop_version(void) { return W3BS_DESKTOP_VERSION; }

w3bs_desktop *w3bs_desktop_connect(const char *agent) {
    char name[MAX_NAME + 1];
    if (!FORMAT(name, "%s", agent ? agent : variable("W3BS_DESKTOP_AGENT", "cli"))) return fail(EINVAL);
    if (!only(name, ALPHANUMERIC "._-") || !strchr(ALPHANUMERIC, *name)) return fail(EINVAL);
    for (char *each = name; *each; each++)
        if (*each >= 'A' && *each <= 'Z') *each += 'a' - 'A';
    w3bs_desktop *desktop = calloc(1, sizeof *desktop);
    if (!desktop) return NULL;
    errno = ENAMETOOLONG;
    if (locate(desktop, name) && name_session(desktop) && (desktop->socket = open_socket(desktop)) >= 0) {
        pthread_mutex_init(&desktop->lock, NULL);
        return desktop;
    }
    int cause = errno;
    free(desktop);
    return fail(cause);
}

/* It is read at each call, so that an agent added later works. With none, the broker says what to do. */
static void read_token(const w3bs_desktop *desktop, char token[static 200]) {
    const char *given = variable("W3BS_DESKTOP_TOKEN", NULL);
    FILE *file = given ? NULL : fopen(desktop->token_path, "re");
    int read = given ? sscanf(given, "%199s", token) : file ? fscanf(file, "%199s", token) : 0;
    if (file) fclose(file);
    if (read != 1 || !only(token, ALPHANUMERIC "_-")) *token = '\0';
}

/* A request is one line. A line break inside a string is not JSON, and a space in its place would be other text. */
static bool join_lines(char *json) {
    for (bool is_in_string = false; *json; json++) {
        if (*json == '\n' && is_in_string) return false;
        if (*json == '\n') *json = ' ';
        else if (*json == '"') is_in_string = !is_in_string;
        else if (*json == '\\' && json[1] && json[1] != '\n') json++;
    }
    return true;
}

static char *exchange(int socket, const char *request, size_t left) {
    while (left) {
        ssize_t sent = send(socket, request, left, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return NULL;
        if (sent > 0) request += sent, left -= (size_t)sent;
    }
    char *reply = NULL;
    for (size_t size = 0, room = 0;;) {
        char *larger = size < room ? reply : realloc(reply, room = 2 * room + 4096);
        if (!larger) break;
        ssize_t got = recv(socket, (reply = larger) + size, room - size, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) break;
        if (got > 0 && reply[(size += (size_t)got) - 1] == '\n') return reply[size - 1] = '\0', reply;
    }
    free(reply);
    return NULL;
}

/* Only a connection that the broker has closed has anything to read between calls. */
static bool begin_call(w3bs_desktop *desktop) {
    pthread_mutex_lock(&desktop->lock);
    if (desktop->socket >= 0 && poll(&(struct pollfd){desktop->socket, POLLIN, 0}, 1, 0) > 0)
        desktop->socket = (close(desktop->socket), -1);
    if (desktop->socket < 0) desktop->socket = open_socket(desktop);
    bool is_calling = desktop->is_calling = desktop->socket >= 0;
    desktop->is_cancelled = false;
    pthread_mutex_unlock(&desktop->lock);
    return is_calling;
}

static int end_call(w3bs_desktop *desktop, bool has_reply) {
    pthread_mutex_lock(&desktop->lock);
    if (!has_reply || desktop->is_cancelled) desktop->socket = (close(desktop->socket), -1);
    int cause = desktop->is_cancelled ? ECANCELED : ECONNRESET;
    desktop->is_calling = false;
    pthread_mutex_unlock(&desktop->lock);
    return cause;
}

char *w3bs_desktop_call(w3bs_desktop *desktop, const char *operation, const char *arguments) {
    if (!desktop || !operation || !only(operation, ALPHANUMERIC " _-")) return fail(EINVAL);
    char token[200], *request, *reply = NULL;
    read_token(desktop, token);
    const char *format = "{\"operation\":\"%s\",\"token\":\"%s\",\"arguments\":%s}";
    int length = asprintf(&request, format, operation, token, arguments ? arguments : "{}"), cause;
    if (length < 0) return fail(ENOMEM);
    if (length >= MAX_REQUEST_BYTES || !join_lines(request)) {
        cause = length >= MAX_REQUEST_BYTES ? EMSGSIZE : EINVAL;
    } else if (!begin_call(desktop)) {
        cause = errno;
    } else {
        request[length] = '\n';
        reply = exchange(desktop->socket, request, (size_t)length + 1);
        cause = end_call(desktop, reply);
    }
    free(request);
    return reply ? reply : fail(cause);
}

void w3bs_desktop_free(char *reply) { free(reply); }

void w3bs_desktop_cancel(w3bs_desktop *desktop) {
    pthread_mutex_lock(&desktop->lock);
    if ((desktop->is_cancelled = desktop->is_calling)) shutdown(desktop->socket, SHUT_RDWR);
    pthread_mutex_unlock(&desktop->lock);
}

void w3bs_desktop_close(w3bs_desktop *desktop) {
    if (!desktop) return;
    if (desktop->socket >= 0) close(desktop->socket);
    pthread_mutex_destroy(&desktop->lock);
    free(desktop);
}
