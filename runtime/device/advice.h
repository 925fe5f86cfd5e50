/* Tells the user what to install or register, where a device is missing. */
#ifndef SCREE_DEVICE_ADVICE_H
#define SCREE_DEVICE_ADVICE_H

#include "device/device.h"

enum gpu_vendor { VENDOR_NVIDIA, VENDOR_AMD, VENDOR_INTEL, VENDOR_COUNT };

/* The signs of a GPU that OpenCL does not list. All are false for a vendor whose GPU it lists. */
struct gpu_signs {
    bool hardware;   /* the kernel shows one */
    bool library;    /* the OpenCL driver can be loaded */
    bool registered; /* an .icd file names that driver */
};

struct installation {
    size_t device_count;
    bool pocl_is_empty;           /* it is registered, but offers no device */
    const char *vendors_override; /* OCL_ICD_VENDORS; NULL where it is not set */
    struct gpu_signs gpus[VENDOR_COUNT];
};

/* Loads drivers to see if they are there, so a run that finds its device does not call this. */
struct installation inspect_installation(const struct device_info *devices, size_t count,
                                         bool pocl_is_empty);

/* Adds whole lines, or nothing where all is well. */
void write_advice(struct text *advice, const struct installation *installation);

#endif
