#include "api/file_watch.h"
#include "io/tensor_writer.h"

#include <stdlib.h>
#include <string.h>

#define NAMELESS "the tensor"
#define WRITTEN_PIECE (1 << 18) /* elements */

#define SAME_TYPE(name) ((int)SCREE_##name == (int)ELEMENT_##name)
_Static_assert(SAME_TYPE(F16) && SAME_TYPE(BF16) && SAME_TYPE(F32) && SAME_TYPE(F64) &&
                   SAME_TYPE(BOOL) && SAME_TYPE(U8) && SAME_TYPE(I8) && SAME_TYPE(U16) &&
                   SAME_TYPE(I16) && SAME_TYPE(U32) && SAME_TYPE(I32) && SAME_TYPE(U64) &&
                   SAME_TYPE(I64),
               "a cast turns a scree_type into an element_type");

const char *scree_type_name(scree_type type)
{
    return (unsigned)type < ELEMENT_TYPE_COUNT ? element_name((enum element_type)type) : NULL;
}

/* An axis that is added has the size 1, and the stride that a row-major tensor would give it. */
static void describe_as_images(scree_tensor_info *info)
{
    enum { AXES = COUNT_OF(info->nchw_shape), ADDED = -1 };
    static const int sources[AXES + 1][AXES] = { { ADDED, ADDED, ADDED, ADDED },
                                                 { 0, ADDED, ADDED, ADDED },
                                                 { 0, 1, ADDED, ADDED },
                                                 { 0, ADDED, 1, 2 },
                                                 { 0, 1, 2, 3 } };
    size_t inner = 1;
    for (int axis = AXES - 1; info->rank <= AXES && axis >= 0; axis--) {
        int source = sources[info->rank][axis];
        info->nchw_shape[axis] = source == ADDED ? 1 : info->shape[source];
        info->nchw_strides[axis] = source == ADDED ? inner : info->strides[source];
        inner *= info->nchw_shape[axis] ? info->nchw_shape[axis] : 1;
    }
}

void describe_tensor(struct tensor_description *description, const struct stored_tensor *stored)
{
    const struct tensor *tensor = &stored->tensor;
    memcpy(description->shape, tensor->shape, sizeof description->shape);
    stored_strides(stored, description->strides);
    description->info = (scree_tensor_info){ .name = stored->name,
                                             .type = (scree_type)tensor->type,
                                             .element_bytes = element_bytes(tensor->type),
                                             .count = tensor->count,
                                             .rank = (size_t)tensor->rank,
                                             .shape = description->shape,
                                             .strides = description->strides };
    describe_as_images(&description->info);
}

static void describe_handle(scree_tensor *handle, const char *name)
{
    describe_tensor(&handle->description,
                    &(struct stored_tensor){ .name = name, .tensor = handle->tensor });
}

static bool borrow(scree_tensor **out, const struct tensor *tensor, struct error *error)
{
    *out = ALLOCATE(scree_tensor, 1);
    if (!*out)
        return fail_memory(error);
    (*out)->tensor = *tensor;
    (*out)->origin = NAMELESS;
    describe_handle(*out, "");
    return true;
}

bool tensor_handle_create(scree_tensor **out, const struct tensor *layout, struct error *error)
{
    *out = NULL;
    void *zeros = allocate_to_fill(layout->count, element_bytes(layout->type));
    if (!zeros)
        return fail_system(error, "out of memory for a tensor of %s %s", element_name(layout->type),
                           tensor_shape_text(layout).text);
    if (!borrow(out, layout, error)) {
        free(zeros);
        return false;
    }
    (*out)->tensor.data = (*out)->owned = zeros;
    return true;
}

static bool lay_out(struct tensor *tensor, scree_type type, size_t rank, const size_t *shape,
                    struct error *error)
{
    if (!scree_type_name(type))
        return fail_input(error, "%d is not a scree_type", (int)type);
    if (rank > 0 && !shape)
        return fail_input(error, "the shape is NULL, but the rank is %zu", rank);
    tensor->type = (enum element_type)type;
    return tensor_set_shape(tensor, rank, shape, NAMELESS, error);
}

scree_status scree_tensor_create(scree_tensor **out, scree_type type, size_t rank,
                                 const size_t *shape, scree_error **error)
{
    struct error cause;
    struct tensor layout = { 0 };
    *out = NULL;
    if (!lay_out(&layout, type, rank, shape, &cause) || !tensor_handle_create(out, &layout, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

static bool check_data(const struct tensor *tensor, struct error *error)
{
    if (!tensor->data && tensor->count > 0)
        return fail_input(error, "the tensor's data is NULL");
    return (uintptr_t)tensor->data % element_bytes(tensor->type) == 0 ||
           fail_input(error, "the tensor's data is not aligned for %s", element_name(tensor->type));
}

scree_status scree_tensor_wrap(scree_tensor **out, scree_type type, size_t rank,
                               const size_t *shape, const void *data, scree_error **error)
{
    struct error cause;
    struct tensor tensor = { .data = data };
    *out = NULL;
    if (!lay_out(&tensor, type, rank, shape, &cause) || !check_data(&tensor, &cause) ||
        !borrow(out, &tensor, &cause))
        return report_failure(error, &cause, NULL);
    return SCREE_OK;
}

static bool read_into(scree_tensor *handle, const char *path, const char *name,
                      struct file_watch *watch, struct error *error)
{
    struct tensor_file *file = &handle->file;
    if (!tensor_file_open_watched(file, path, (struct stream_watch){ file_watch_go_on, watch },
                                  error) ||
        !tensor_file_load(&handle->tensor, file, name, error))
        return false;
    handle->origin = file->path;
    describe_handle(handle, (name ? tensor_file_find(file, name) : file->tensors.items)->name);
    return true;
}

scree_status scree_tensor_read(scree_tensor **out, const char *path, const char *name,
                               const scree_options *options, scree_error **error)
{
    struct file_watch watch = file_watch_start(options);
    struct error cause;
    *out = ALLOCATE(scree_tensor, 1);
    if (*out ? read_into(*out, path, name, &watch, &cause) : fail_memory(&cause))
        return SCREE_OK;
    scree_tensor_free(*out);
    *out = NULL;
    return file_watch_status(&watch, false, &cause, error);
}

static bool convert(scree_tensor **out, const scree_tensor *from, scree_type type,
                    struct error *error)
{
    if (type != SCREE_F16 && type != SCREE_F32 && type != SCREE_F64)
        return fail_input(error, "a tensor converts only to f16, f32 or f64");
    struct tensor layout = from->tensor;
    layout.type = (enum element_type)type;
    if (!tensor_handle_create(out, &layout, error))
        return false;
    /* Messages about the copy still name the file. */
    (*out)->file.path = strdup(from->origin);
    if (!(*out)->file.path)
        return fail_memory(error);
    (*out)->origin = (*out)->file.path;
    tensor_copy(&from->tensor, 0, layout.count, layout.type, (*out)->owned);
    return true;
}

scree_status scree_tensor_convert(scree_tensor **out, const scree_tensor *tensor, scree_type type,
                                  scree_error **error)
{
    struct error cause;
    *out = NULL;
    if (convert(out, tensor, type, &cause))
        return SCREE_OK;
    scree_tensor_free(*out);
    *out = NULL;
    return report_failure(error, &cause, NULL);
}

static bool reshape(scree_tensor *handle, size_t rank, const size_t *shape, struct error *error)
{
    const struct tensor *old = &handle->tensor;
    struct tensor shaped = *old;
    if (!lay_out(&shaped, (scree_type)old->type, rank, shape, error))
        return false;
    if (shaped.count != old->count)
        return fail_input(error, "cannot reshape %s from %s to %s: %zu elements are not %zu",
                          handle->origin, tensor_shape_text(old).text,
                          tensor_shape_text(&shaped).text, old->count, shaped.count);
    handle->tensor = shaped;
    describe_handle(handle, handle->description.info.name);
    return true;
}

scree_status scree_tensor_reshape(scree_tensor *tensor, size_t rank, const size_t *shape,
                                  scree_error **error)
{
    struct error cause;
    return reshape(tensor, rank, shape, &cause) ? SCREE_OK : report_failure(error, &cause, NULL);
}

scree_status scree_tensor_write(const scree_tensor *tensor, const char *path,
                                const scree_options *options, scree_error **error)
{
    struct file_watch watch = file_watch_start(options);
    struct error cause;
    struct tensor_writer *writer = NULL;
    const struct tensor *view = &tensor->tensor;
    bool ok = tensor_writer_open(&writer, path, view, &cause);
    for (size_t first = 0; ok && first < view->count; first += WRITTEN_PIECE) {
        struct tensor piece = tensor_piece(view, first, WRITTEN_PIECE);
        watch.progress.fraction = (double)first / (double)view->count;
        ok = file_watch_go_on(&watch) &&
             tensor_writer_add(writer, piece.data, tensor_bytes(&piece), &cause);
    }
    ok = ok && tensor_writer_commit(writer, &cause);
    tensor_writer_free(writer);
    return file_watch_status(&watch, ok, &cause, error);
}

const scree_tensor_info *scree_tensor_describe(const scree_tensor *tensor)
{
    return &tensor->description.info;
}

const void *scree_tensor_data(const scree_tensor *tensor)
{
    return tensor->tensor.data;
}

void *scree_tensor_writable_data(scree_tensor *tensor)
{
    return tensor->owned;
}

void scree_tensor_free(scree_tensor *tensor)
{
    if (!tensor)
        return;
    tensor_file_free(&tensor->file);
    free(tensor->owned);
    free(tensor);
}
