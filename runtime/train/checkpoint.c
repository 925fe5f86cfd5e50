#include "train/checkpoint.h"

#include "train/hessian_free.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STEPS_NAME "steps"
#define DAMPING_NAME "damping"
#define START_AFRESH "to start a new run from the model's weights, use --init and another -o"

enum {
    RECORD_COLUMNS = sizeof(struct epoch_record) / sizeof(double),
    RUN_ENTRIES = SETTING_COUNT + INGREDIENT_COUNT + 2
};

static const struct {
    const char *name, *description;
} ingredients[INGREDIENT_COUNT] = {
    [INGREDIENT_NETWORK] = { "source_hash", "another source of the network" },
    [INGREDIENT_LOSS] = { "loss_hash", "another --loss" },
    [INGREDIENT_DEFINES] = { "defines_hash", "other -D values" },
    [INGREDIENT_PARAMS] = { "params_hash", "other --param values" },
    [INGREDIENT_X] = { "x_hash", "other data in --x" },
    [INGREDIENT_Y] = { "y_hash", "other data in --y" },
};

struct run_key {
    char text[40];
};

static struct run_key run_key(const char *name)
{
    struct run_key key;
    (void)snprintf(key.text, sizeof key.text, "scree.run.%s", name);
    return key;
}

/* With its NUL. */
static void add_plane_name(struct text *text, const struct parameter *parameter, int plane)
{
    if (plane > 0)
        text_printf(text, "moment%d/", plane);
    text_add_bytes(text, parameter->name, strlen(parameter->name) + 1);
}

struct header {
    LIST(struct named_tensor) tensors;
    struct text names;
    struct metadata_entry metadata[MAX_RECIPE_ENTRIES + RUN_ENTRIES];
    size_t recipe_entries, entries;
    struct run_key keys[RUN_ENTRIES];
    struct digits values[RUN_ENTRIES];
};

static void add_run_entry(struct header *header, const char *name, struct digits value)
{
    size_t i = header->entries - header->recipe_entries;
    header->keys[i] = run_key(name);
    header->values[i] = value;
    header->metadata[header->entries++] =
        (struct metadata_entry){ header->keys[i].text, header->values[i].text };
}

static void list_metadata(struct header *header, const struct checkpoint *checkpoint)
{
    const struct run_identity *identity = checkpoint->identity;
    header->entries = header->recipe_entries =
        recipe_to_metadata(header->metadata, checkpoint->recipe, checkpoint->inputs);
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (setting_applies(&identity->settings, setting))
            add_run_entry(header, setting_name(setting), identity->settings.words[setting]);
    for (int i = 0; i < INGREDIENT_COUNT; i++)
        add_run_entry(header, ingredients[i].name, format_whole(identity->hashes[i]));
    add_run_entry(header, STEPS_NAME, format_whole(checkpoint->position.steps));
    if (checkpoint->position.damping > 0)
        add_run_entry(header, DAMPING_NAME, format_double(checkpoint->position.damping));
}

/* The table comes first, where its doubles are aligned; and then the planes. */
static bool list_tensors(struct header *header, const struct checkpoint *checkpoint)
{
    const struct snapshot *snapshot = checkpoint->snapshot;
    const parameter_list *parameters = &snapshot->weights->parameters;
    for (int plane = 0; plane < snapshot->planes; plane++)
        for (size_t i = 0; i < parameters->count; i++)
            add_plane_name(&header->names, &parameters->items[i], plane);
    size_t rows = checkpoint->position.epochs + 1;
    struct tensor table = { ELEMENT_F64, 2, { rows, RECORD_COLUMNS }, rows * RECORD_COLUMNS, NULL };
    bool ok = !header->names.failed &&
              LIST_PUSH(&header->tensors, (struct named_tensor){ EPOCHS_TENSOR, table });
    const char *name = text_string(&header->names);
    for (int plane = 0; plane < snapshot->planes; plane++) {
        for (size_t i = 0; ok && i < parameters->count; i++, name += strlen(name) + 1) {
            struct tensor layout = parameter_layout(&parameters->items[i], snapshot->type);
            ok = LIST_PUSH(&header->tensors, (struct named_tensor){ name, layout });
        }
    }
    return ok;
}

static bool draft_state(struct tensor_writer **writer, const struct checkpoint *checkpoint,
                        const struct header *header, struct error *error)
{
    const struct run_position *position = &checkpoint->position;
    return tensor_writer_open_named(writer, checkpoint->state_path, header->tensors.items,
                                    header->tensors.count, header->metadata, header->entries,
                                    error) &&
           tensor_writer_add(*writer, checkpoint->epochs->items,
                             position->epochs * sizeof position->open, error) &&
           tensor_writer_add(*writer, &position->open, sizeof position->open, error) &&
           snapshot_write(checkpoint->snapshot, checkpoint->snapshot->planes, *writer, error);
}

static bool draft_model(struct tensor_writer **writer, const struct checkpoint *checkpoint,
                        const struct header *header, struct error *error)
{
    return tensor_writer_open_named(writer, checkpoint->model_path, header->tensors.items + 1,
                                    checkpoint->snapshot->weights->parameters.count,
                                    header->metadata, header->recipe_entries, error) &&
           snapshot_write(checkpoint->snapshot, 1, *writer, error);
}

/* The state goes in place first, so that it is never older than the model. */
bool checkpoint_write(const struct checkpoint *checkpoint, struct error *error)
{
    struct header header = { 0 };
    struct tensor_writer *state = NULL;
    struct tensor_writer *model = NULL;
    list_metadata(&header, checkpoint);
    bool ok = (list_tensors(&header, checkpoint) || fail_memory(error)) &&
              draft_state(&state, checkpoint, &header, error) &&
              draft_model(&model, checkpoint, &header, error) &&
              tensor_writer_commit(state, error) && tensor_writer_commit(model, error);
    tensor_writer_free(state);
    tensor_writer_free(model);
    free(header.tensors.items);
    text_free(&header.names);
    return ok;
}

static bool fail_damaged(const struct tensor_file *state, const char *part, struct error *error)
{
    (void)fail_input(error, "cannot resume: %s has no valid %s", state->path, part);
    error_hint(error, START_AFRESH);
    return false;
}

static bool read_whole_entry(uint64_t *out, const struct tensor_file *state, const char *name,
                             struct error *error)
{
    const char *word = tensor_file_metadata(state, run_key(name).text);
    return (word && parse_whole(out, word)) || fail_damaged(state, run_key(name).text, error);
}

static bool inherit(struct settings *settings, enum setting setting,
                    const struct tensor_file *state, struct error *error)
{
    const char *name = setting_name(setting);
    const char *saved = tensor_file_metadata(state, run_key(name).text);
    const char *given = settings->words[setting].text;
    if (!setting_applies(settings, setting))
        return true;
    if (!saved || !*saved || (!*given && !settings_put(settings, setting, saved)))
        return fail_damaged(state, run_key(name).text, error);
    if (setting == SETTING_EPOCHS || strcmp(given, saved) == 0)
        return true;
    (void)fail_input(error, "cannot resume: %s is %s, but the run in %s has %.32s", name, given,
                     state->path, saved);
    error_hint(error, "leave the flag out to go on as before; " START_AFRESH);
    return false;
}

bool state_open(struct tensor_file *state, const char *path, struct settings *settings,
                struct error *error)
{
    *state = (struct tensor_file){ 0 };
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        (void)fail_input(error, "cannot resume: there is no checkpoint %s", path);
        error_hint(error,
                   "leave out --resume to start a new run; --init gives it a model's weights");
        return false;
    }
    if (!tensor_file_open(state, path, error) || !check_format_version(state, error))
        return false;
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (!inherit(settings, setting, state, error))
            return false;
    return true;
}

bool state_check_ingredients(const struct tensor_file *state, const struct run_identity *identity,
                             struct error *error)
{
    for (int i = 0; i < INGREDIENT_COUNT; i++) {
        uint64_t saved = 0;
        if (!read_whole_entry(&saved, state, ingredients[i].name, error))
            return false;
        if (saved != identity->hashes[i]) {
            (void)fail_input(error, "cannot resume: the run in %s had %s", state->path,
                             ingredients[i].description);
            error_hint(error, "'scree inspect' shows its source and values; " START_AFRESH);
            return false;
        }
    }
    return true;
}

bool state_read_position(struct run_position *position, epoch_list *epochs,
                         struct tensor_file *state, uint64_t steps_per_epoch, struct error *error)
{
    struct tensor table;
    if (!read_whole_entry(&position->steps, state, STEPS_NAME, error) ||
        !tensor_file_load(&table, state, EPOCHS_TENSOR, error))
        return false;
    if (table.type != ELEMENT_F64 || table.rank != 2 || table.shape[1] != RECORD_COLUMNS ||
        table.count == 0)
        return fail_damaged(state, EPOCHS_TENSOR, error);
    const struct epoch_record *records = table.data;
    position->epochs = table.shape[0] - 1;
    position->open = records[position->epochs];
    if (position->steps / steps_per_epoch < position->epochs ||
        position->steps - position->epochs * steps_per_epoch > steps_per_epoch)
        return fail_damaged(state, run_key(STEPS_NAME).text, error);
    for (size_t i = 0; i < position->epochs; i++)
        if (!LIST_PUSH(epochs, records[i]))
            return fail_memory(error);
    return true;
}

bool state_read_damping(double *damping, const struct tensor_file *state, struct error *error)
{
    const char *word = tensor_file_metadata(state, run_key(DAMPING_NAME).text);
    const char *end = NULL;
    *damping = word ? parse_double(word, &end) : 0;
    return (end && !*end && *damping >= LEAST_DAMPING && *damping <= GREATEST_DAMPING) ||
           fail_damaged(state, run_key(DAMPING_NAME).text, error);
}

bool state_send(struct tensor_file *state, struct engine *engine, const parameter_list *parameters,
                int planes, struct error *error)
{
    bool ok = true;
    for (int plane = 0; plane < planes; plane++) {
        for (size_t i = 0; ok && i < parameters->count; i++) {
            struct text name = { 0 };
            struct tensor values;
            add_plane_name(&name, &parameters->items[i], plane);
            ok = (!name.failed || fail_memory(error)) &&
                 load_parameter(&values, state, text_string(&name), &parameters->items[i], error);
            for (size_t first = 0; ok && first < values.count; first += WEIGHTS_PIECE) {
                struct tensor piece = tensor_piece(&values, first, WEIGHTS_PIECE);
                ok = engine_write(engine, i, plane, first, &piece, error);
                tensor_file_drop_pages(state, &values, first, piece.count);
            }
            text_free(&name);
        }
    }
    return ok;
}
