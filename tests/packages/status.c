/* Prints the layer's status, through the installed library. */
#include <stdio.h>
#include <w3bs_desktop.h>

int main(void) {
    if (w3bs_desktop_version() != W3BS_DESKTOP_VERSION) return 2;
    w3bs_desktop *desktop = w3bs_desktop_connect(NULL);
    char *reply = desktop ? w3bs_desktop_call(desktop, "status", NULL) : NULL;
    if (!reply) return perror("w3bs_desktop"), 1;
    puts(reply);
    w3bs_desktop_free(reply);
    w3bs_desktop_close(desktop);
    return 0;
}
