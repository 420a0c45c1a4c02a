/* Prints a line for each step, which test_c.py checks. It cancels its long call when its input ends. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "w3bs_desktop.h"

static w3bs_desktop *desktop;

static void call(const char *operation, const char *arguments) {
    char *reply = w3bs_desktop_call(desktop, operation, arguments);
    reply ? puts(reply) : printf("%d\n", errno);
    w3bs_desktop_free(reply);
}

static void *cancel(void *unused) {
    while (getchar() != EOF) {}
    w3bs_desktop_cancel(desktop);
    return unused;
}

int main(int count, char **words) {
    if (count != 2 || w3bs_desktop_version() != W3BS_DESKTOP_VERSION) return 2;
    if (!(desktop = w3bs_desktop_connect(words[1]))) return printf("%d\n", errno), 0;
    w3bs_desktop_cancel(desktop);
    call("keyboard type", "{\n \"window\": \"focused\",\n \"text\": \"Grüße \\\"\\\\\"\n}");
    call("screen capture", "{\"format\": \"png\"}");
    call("keyboard type", "{\"window\": \"focused\", \"text\": \"a\nb\"}");
    call("status\", \"remote\": true", NULL);
    call("clipboard get", NULL);
    pthread_t canceller;
    pthread_create(&canceller, NULL, cancel, NULL);
    call("mouse hold", "{\"window\": \"focused\", \"x\": 5, \"y\": 5, \"duration\": 20}");
    pthread_join(canceller, NULL);
    call("status", NULL);
    w3bs_desktop_close(desktop);
    return 0;
}
