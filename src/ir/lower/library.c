/* Brings entries of the standard library into a file, as it asks for them. */
#include "ir/lower/outline.h"
#include "support/embedded.h"
#include "support/suggest.h"

#include <string.h>

#define LOSSES "grammar/losses.expr"
#define ACTIVATIONS "grammar/activations.expr"

/* Errors in an entry are shown at `use`. */
static bool read_library(struct outline *outline, const char *path, const struct ast *use,
                         struct statement **entries)
{
    return syntax_parse(&outline->syntax, embedded_text(path), &use->span, entries, outline->error);
}

/* Leaves `out` NULL if there is no entry of this name. */
static bool add_entry(struct outline *outline, const struct statement *entry,
                      const struct name *name, struct declared **out)
{
    while (entry && entry->head->name != name)
        entry = entry->next;
    *out = entry ? outline_add_statement(outline, entry) : NULL;
    if (*out)
        (*out)->from_library = true;
    return *out || !entry;
}

static void list_entries(const struct statement *entry, struct suggestion *suggestion,
                         struct text *names)
{
    for (; entry; entry = entry->next) {
        suggestion_offer(suggestion, entry->head->name->text);
        text_printf(names, "%s%s", names->length ? ", " : "", entry->head->name->text);
    }
}

static void hint_at_choices(const struct suggestion *suggestion, const struct text *names,
                            struct error *error)
{
    if (suggestion->best && suggestion->distance > 0)
        error_hint(error, "did you mean '%s'? The standard library has %s", suggestion->best,
                   text_or_excuse(names));
    else
        error_hint(error, "the standard library has %s", text_or_excuse(names));
}

static bool takes_logits(const char *loss)
{
    static const char *const names[] = { "binary_cross_entropy", "binary_focal", "cross_entropy",
                                         "focal" };
    for (size_t k = 0; k < COUNT_OF(names); k++) {
        if (strcmp(names[k], loss) == 0)
            return true;
    }
    return false;
}

bool pick_library_loss(struct outline *outline, const struct ast *choice)
{
    struct statement *entries = NULL;
    if (!read_library(outline, LOSSES, choice, &entries) ||
        !add_entry(outline, entries, choice->name, &outline->function))
        return false;
    if (outline->function) {
        outline->problem->loss_takes_logits = takes_logits(choice->name->text);
        return true;
    }
    struct suggestion suggestion = { .typed = choice->name->text };
    struct text names = { 0 };
    offer_functions_of(outline, 2, &suggestion);
    list_entries(entries, &suggestion, &names);
    error_set(outline->error, ERROR_INPUT, choice->span, "there is no loss named '%s'",
              choice->name->text);
    hint_at_choices(&suggestion, &names, outline->error);
    text_free(&names);
    return false;
}

static bool declare_entry(struct outline *outline, const char *path, const struct ast *use)
{
    struct statement *entries = NULL;
    struct builtin unused;
    if (use->name->declared || (use->flags & AST_QUALIFIED) ||
        builtin_function(use->name->text, &unused))
        return true;
    return read_library(outline, path, use, &entries) &&
           add_entry(outline, entries, use->name, &use->name->declared);
}

bool declare_library_activation(struct outline *outline, const struct ast *use)
{
    return declare_entry(outline, ACTIVATIONS, use);
}

bool declare_library_function(struct outline *outline, const struct ast *call)
{
    return declare_entry(outline, ACTIVATIONS, call) && declare_entry(outline, LOSSES, call);
}

bool fail_unknown_activation(struct outline *outline, const struct ast *use)
{
    struct statement *entries = NULL;
    if (!read_library(outline, ACTIVATIONS, use, &entries))
        return false;
    struct suggestion suggestion = { .typed = use->name->text };
    struct text names = { 0 };
    text_add(&names, "sigmoid, tanh, relu");
    offer_functions_of(outline, 1, &suggestion);
    list_entries(entries, &suggestion, &names);
    offer_builtin_functions(&suggestion);
    error_set(outline->error, ERROR_INPUT, use->span, "there is no activation named '%s'",
              use->name->text);
    hint_at_choices(&suggestion, &names, outline->error);
    text_free(&names);
    return false;
}
