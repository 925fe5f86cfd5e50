#include "device/advice.h"

#include "device/choice.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SYSTEM_VENDORS "/etc/OpenCL/vendors"
#define USER_VENDORS "$HOME/.config/OpenCL/vendors"

struct vendor {
    const char *name;
    const char *pci_id;    /* as sysfs spells it */
    const char *node;      /* a device file that only this vendor's kernel driver makes */
    const char *library;   /* as an .icd file names it */
    const char *icd;       /* the usual name of that file */
    const char *install;   /* how to get the library */
    const char *no_device; /* what to check when the library finds no GPU */
};

static const struct vendor vendors[VENDOR_COUNT] = {
    [VENDOR_NVIDIA] = {
        .name = "NVIDIA",
        .pci_id = "0x10de",
        .node = "/dev/nvidiactl",
        .library = "libnvidia-opencl.so.1",
        .icd = "nvidia.icd",
        .install = "  Debian:      sudo apt-get install nvidia-opencl-icd\n"
                   "  Ubuntu:      sudo apt-get install libnvidia-compute-N, N being the driver's "
                   "version\n"
                   "  A container: start it with NVIDIA_DRIVER_CAPABILITIES=compute,utility\n",
        .no_device = "Check that nvidia-smi works, and that CUDA_VISIBLE_DEVICES does not hide it.",
    },
    [VENDOR_AMD] = {
        .name = "AMD",
        .pci_id = "0x1002",
        .node = "/dev/kfd",
        .library = "libamdocl64.so",
        .icd = "amdocl64.icd",
        .install = "  Install ROCm's OpenCL runtime: the package rocm-opencl-icd or "
                   "rocm-opencl-runtime\n",
        .no_device = "Check that you may open /dev/kfd and /dev/dri/renderD*: join the group render.",
    },
    [VENDOR_INTEL] = {
        .name = "Intel",
        .pci_id = "0x8086",
        .library = "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so",
        .icd = "intel.icd",
        .install = "  sudo apt-get install intel-opencl-icd\n",
        .no_device = "Check that you may open /dev/dri/renderD*: join the group render.",
    },
};

static bool first_line_has(const char *path, const char *word)
{
    char line[PATH_MAX];
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = fgets(line, sizeof line, file) && strstr(line, word);
    (void)fclose(file);
    return found;
}

static bool any_file_has(const char *folder, const char *pattern, const char *word)
{
    char wanted[PATH_MAX];
    int length = snprintf(wanted, sizeof wanted, "%s/%s", folder, pattern);
    if (length < 0 || (size_t)length >= sizeof wanted)
        return false;

    glob_t paths = { 0 };
    bool found = false;
    if (glob(wanted, 0, NULL, &paths) == 0)
        for (size_t i = 0; !found && i < paths.gl_pathc; i++)
            found = first_line_has(paths.gl_pathv[i], word);
    globfree(&paths);
    return found;
}

/* A container sees its host's sysfs, so that counts only where it was given /dev/dri too. */
static bool has_hardware(const struct vendor *vendor)
{
    return (vendor->node && access(vendor->node, F_OK) == 0) ||
           (access("/dev/dri", F_OK) == 0 &&
            any_file_has("/sys/class/drm", "renderD*/device/vendor", vendor->pci_id));
}

static bool can_load(const char *library)
{
    /* Drivers are not written to be unloaded. */
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (handle)
        (void)dlclose(handle);
    return handle != NULL;
}

static bool is_registered(const struct vendor *vendor, const char *folder)
{
    const char *slash = strrchr(vendor->library, '/');
    return any_file_has(folder, "*.icd", slash ? slash + 1 : vendor->library);
}

static bool is_listed(const struct vendor *vendor, const struct device_info *devices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (devices[i].kind == DEVICE_GPU && device_is_called(&devices[i], vendor->name))
            return true;
    return false;
}

struct installation inspect_installation(const struct device_info *devices, size_t count,
                                         bool pocl_is_empty)
{
    const char *override = getenv("OCL_ICD_VENDORS");
    struct installation found = { .device_count = count, .pocl_is_empty = pocl_is_empty };
    if (override && *override)
        found.vendors_override = override;

    const char *folder = found.vendors_override ? found.vendors_override : SYSTEM_VENDORS;
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        if (!is_listed(&vendors[i], devices, count))
            found.gpus[i] = (struct gpu_signs){ .hardware = has_hardware(&vendors[i]),
                                                .library = can_load(vendors[i].library),
                                                .registered = is_registered(&vendors[i], folder) };
    return found;
}

static void advise_registering(struct text *advice, const struct vendor *vendor)
{
    text_printf(advice,
                "%s's OpenCL driver is installed, but not registered with the OpenCL loader.\n"
                "Register it as root:\n"
                "  mkdir -p " SYSTEM_VENDORS "\n"
                "  echo %s > " SYSTEM_VENDORS "/%s\n",
                vendor->name, vendor->library, vendor->icd);
    text_printf(advice,
                "Or without root:\n"
                "  export OCL_ICD_VENDORS=\"" USER_VENDORS "/\"\n"
                "  mkdir -p \"$OCL_ICD_VENDORS\"\n"
                "  cp " SYSTEM_VENDORS "/*.icd \"$OCL_ICD_VENDORS\" 2>/dev/null\n"
                "  echo %s > \"$OCL_ICD_VENDORS/%s\"\n",
                vendor->library, vendor->icd);
}

static void advise_on_gpu(struct text *advice, const struct vendor *vendor, struct gpu_signs signs)
{
    if (signs.library && !signs.registered)
        advise_registering(advice, vendor);
    else if (signs.hardware && signs.library)
        text_printf(advice, "%s's OpenCL driver is registered, but finds no GPU.\n%s\n",
                    vendor->name, vendor->no_device);
    else if (signs.hardware)
        text_printf(advice, "There is an %s GPU, but its OpenCL driver, %s, cannot be loaded.\n%s",
                    vendor->name, vendor->library, vendor->install);
}

void write_advice(struct text *advice, const struct installation *installation)
{
    size_t length_before = advice->length;
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        advise_on_gpu(advice, &vendors[i], installation->gpus[i]);

    if (installation->pocl_is_empty)
        text_add(advice,
                 "PoCL is installed, but offers no device, as when it cannot make its cache.\n"
                 "Give it a folder that you can write:\n"
                 "  export POCL_CACHE_DIR=\"$(mktemp -d)\"\n");
    else if (installation->device_count == 0)
        text_add(advice, "No OpenCL driver offers a device. To run on the CPU, install PoCL:\n"
                         "  sudo apt-get install pocl-opencl-icd\n"
                         "Or without root, in a conda environment:\n"
                         "  conda install -c conda-forge pocl\n"
                         "  export OCL_ICD_VENDORS=\"$CONDA_PREFIX/etc/OpenCL/vendors/\"\n");
    if (installation->vendors_override && advice->length > length_before)
        text_printf(advice,
                    "OCL_ICD_VENDORS is set, so the loader reads %s in place of " SYSTEM_VENDORS
                    ".\nUnset it to use the system's drivers.\n",
                    installation->vendors_override);
}
