/* Preloaded into Hyprland: KWin's stand-in DRM device, and what else its backend, Aquamarine, asks about that. */
#include "kde_shim.c"

#define NODE "/dev/full"

int drmGetDeviceFromDevId(dev_t id, uint32_t flags, drmDevicePtr *found) {
    static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = NODE, [DRM_NODE_RENDER] = NODE};
    static drmPlatformBusInfo bus = {"vgem"};
    drmDevicePtr device = *found = calloc(1, sizeof(drmDevice));
    device->nodes = nodes;
    device->available_nodes = 1 << DRM_NODE_PRIMARY | 1 << DRM_NODE_RENDER;
    device->bustype = DRM_BUS_PLATFORM;
    device->businfo.platform = &bus;
    return 0;
}

char *drmGetDeviceNameFromFd2(int descriptor) { return strdup(NODE); }
char *drmGetRenderDeviceNameFromFd(int descriptor) { return strdup(NODE); }
int drmGetNodeTypeFromFd(int descriptor) { return DRM_NODE_RENDER; }
int drmIsMaster(int descriptor) { return 0; }

/* Applications are not told of the device. Chromium would try to use it, and abort. */
void *wl_global_create(void *display, const char *const *interface, int version, void *data, void *bind) {
    void *(*real)(void *, const void *, int, void *, void *) = dlsym(RTLD_NEXT, "wl_global_create");
    int is_of_device = !strcmp(*interface, "wl_drm") || !strcmp(*interface, "zwp_linux_dmabuf_v1");
    return is_of_device ? NULL : real(display, interface, version, data, bind);
}
