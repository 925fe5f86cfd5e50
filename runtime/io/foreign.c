#include "io/foreign.h"

#include "io/file.h"
#include "support/memory.h"

#include <string.h>

#define ZIP "PK\3\4"
#define UNPACK "unpack it first"
#define SAVE_AGAIN "save an array with numpy.save, or weights with safetensors.torch.save_file"

enum { ZIP_NAME_AT = 30, TAR_MAGIC_AT = 257 };

/* No magic could begin a table's header, as PAR1 alone could. */
static const struct {
    const char *magic, *description;
} formats[] = {
    { ZIP, "a zip archive, such as .npz or .xlsx: save one table or array as .npy or .csv" },
    { "\xd0\xcf\x11\xe0", "an Office file, such as .xls: save one table as .csv" },
    { "\x80\2", "a Python pickle: " SAVE_AGAIN },
    { "\x80\3", "a Python pickle: " SAVE_AGAIN },
    { "\x80\4", "a Python pickle: " SAVE_AGAIN },
    { "\x80\5", "a Python pickle: " SAVE_AGAIN },
    { "\x89HDF\r\n", "an HDF5 file: " SAVE_AGAIN },
    { "MATLAB 5.0 MAT-file", "a MATLAB file: save one array as .npy or .csv" },
    { "MATLAB 7.3 MAT-file", "a MATLAB file: save one array as .npy or .csv" },
    { "PAR1\x15", "a Parquet file: save the table as .csv" },
    { "\x89PNG", "a PNG image: save the pixels as .npy" },
    { "\xff\xd8\xff", "a JPEG image: save the pixels as .npy" },
    { "\x1f\x8b\x08", "compressed with gzip twice: " UNPACK },
    { "BZh91AY&SY", "compressed with bzip2: " UNPACK },
    { "\3757zXZ", "compressed with xz: " UNPACK },
    { "\x28\xb5\x2f\xfd", "compressed with zstd: " UNPACK },
    { "version https://git-lfs", "only a Git LFS pointer: fetch the file with 'git lfs pull'" },
};

static const char *describe(const struct text *start)
{
    const char *bytes = text_string(start);
    if (starts_with(bytes, ZIP) && start->length > ZIP_NAME_AT &&
        strstr(bytes + ZIP_NAME_AT, "/data.pkl"))
        return "a PyTorch archive of pickles: " SAVE_AGAIN;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (starts_with(bytes, formats[i].magic))
            return formats[i].description;
    if (start->length > TAR_MAGIC_AT && strlen(bytes) < TAR_MAGIC_AT &&
        starts_with(bytes + TAR_MAGIC_AT, "ustar"))
        return "a tar archive: " UNPACK;
    return NULL;
}

bool check_not_foreign(const struct text *start, const char *path, struct error *error)
{
    const char *description = describe(start);
    if (description)
        return fail_input(error, "%s is %s", path, description);
    if (has_extension(path, ".npy"))
        return fail_input(error, "%s does not start as a .npy file does", path);
    return true;
}
