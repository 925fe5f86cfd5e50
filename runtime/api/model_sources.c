/* A model has up to two sources, and each -D or --param goes to those that declare its name. */
#include "api/model.h"
#include "io/json.h"
#include "syntax/ast.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_CHARACTERS "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"

struct part {
    struct source_bytes given;
    struct source source;
    struct syntax syntax;
    struct statement *statements;
    assignment_list defines, params; /* these borrow their text */
};

struct assembly {
    struct part network, loss;
    struct text loss_text;
    json_t *defines, *params;
    const struct source *at_fault;
};

static void part_free(struct part *part)
{
    source_free(&part->source);
    syntax_free(&part->syntax);
    free(part->defines.items);
    free(part->params.items);
}

static bool read_statements(struct assembly *assembly, struct part *part, struct error *error)
{
    const struct source_bytes *given = &part->given;
    if (!given->bytes ||
        (source_decode(&part->source, given->name, given->bytes, given->length, error) &&
         syntax_parse(&part->syntax, part->source.text, NULL, &part->statements, error)))
        return true;
    assembly->at_fault = &part->source;
    return false;
}

static bool declares(const struct part *part, enum statement_kind kind, const char *name)
{
    for (const struct statement *at = part->statements; at; at = at->next)
        if (at->kind == kind && (strcmp(at->head->name->text, name) == 0 ||
                                 strcmp(at->head->name->spelling, name) == 0))
            return true;
    return false;
}

static bool choose_loss(struct assembly *assembly, const char *stored, const char *choice,
                        struct error *error)
{
    struct text *text = &assembly->loss_text;
    const char *name = "<loss>";
    if (!choice && !stored)
        return true;
    if (!choice) {
        text_add(text, stored);
    } else if (!choice[strspn(choice, NAME_CHARACTERS)] && access(choice, F_OK) != 0) {
        text_printf(text, "loss = %s\n", choice);
    } else {
        name = choice;
        if (!file_read_up_to(text, choice, MAX_SOURCE_BYTES, error))
            return false;
    }
    assembly->loss.given = (struct source_bytes){ name, text_string(text), text->length };
    return !text->failed || fail_memory(error);
}

/* A stored value that no source declares was of a loss that has been replaced. */
static bool merge_values(json_t **out, const struct assembly *assembly, enum statement_kind kind,
                         const char *stored, const assignment_list *given, struct error *error)
{
    *out = json_object();
    stored = stored ? stored : "{}";
    json_t *old = NULL;
    json_error_t cause;
    bool ok = *out && read_json(&old, stored, strlen(stored), 0, &cause);
    bool is_valid = json_is_object(old);
    for (void *at = json_object_iter(old); ok && at; at = json_object_iter_next(old, at)) {
        const char *name = json_object_iter_key(at);
        const char *value = json_string_value(json_object_iter_value(at));
        double number = 0;
        if (!value || (kind == STATEMENT_PARAM && !read_number(&number, value, strlen(value))))
            is_valid = false;
        else if (declares(&assembly->network, kind, name) || declares(&assembly->loss, kind, name))
            ok = json_object_set(*out, name, json_object_iter_value(at)) == 0;
    }
    json_decref(old);
    for (size_t i = 0; ok && i < given->count; i++)
        ok = json_object_set_new_nocheck(*out, given->items[i].name,
                                         json_string_nocheck(given->items[i].value)) == 0;
    if (!ok)
        return fail_memory(error);
    return is_valid ||
           fail_input(error, "%s has damaged %s values in its metadata",
                      assembly->network.given.name, kind == STATEMENT_PARAM ? "--param" : "-D");
}

/* The network also gets those that nothing declares, and refuses them. */
static bool share_values(struct assembly *assembly, enum statement_kind kind, json_t *values,
                         struct error *error)
{
    struct part *network = &assembly->network;
    struct part *loss = &assembly->loss;
    assignment_list *of_network = kind == STATEMENT_PARAM ? &network->params : &network->defines;
    assignment_list *of_loss = kind == STATEMENT_PARAM ? &loss->params : &loss->defines;
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        struct assignment assignment = { (char *)json_object_iter_key(at),
                                         json_string_value(json_object_iter_value(at)) };
        bool in_loss = declares(loss, kind, assignment.name);
        bool in_network = !in_loss || declares(network, kind, assignment.name);
        if ((in_loss && !LIST_PUSH(of_loss, assignment)) ||
            (in_network && !LIST_PUSH(of_network, assignment)))
            return fail_memory(error);
    }
    return true;
}

static bool assemble(struct assembly *assembly, const struct recipe *stored,
                     const scree_options *options, struct error *error)
{
    return read_statements(assembly, &assembly->network, error) &&
           choose_loss(assembly, stored->loss, options->loss, error) &&
           read_statements(assembly, &assembly->loss, error) &&
           merge_values(&assembly->defines, assembly, STATEMENT_CONST, stored->defines,
                        &options->defines, error) &&
           merge_values(&assembly->params, assembly, STATEMENT_PARAM, stored->params,
                        &options->params, error) &&
           share_values(assembly, STATEMENT_CONST, assembly->defines, error) &&
           share_values(assembly, STATEMENT_PARAM, assembly->params, error);
}

static scree_status compile_part(scree_problem **out, const struct part *part, scree_error **error)
{
    const struct scree_options values = { .defines = part->defines, .params = part->params };
    if (!part->given.bytes)
        return SCREE_OK;
    return scree_problem_parse(out, part->given.name, part->given.bytes, part->given.length,
                               &values, error);
}

static bool check_roles(const scree_model *model, struct error *error)
{
    const struct problem *network = &model->network->problem;
    if (!is_network(network)) {
        (void)fail_input(error, "%s is not a network", model->network->source.name);
        error_hint(error, "a network has an input and layers, as in 'input 784' and "
                          "'layer fc = dense(10)'");
        return false;
    }
    if (!model->loss)
        return true;
    const struct problem *loss = &model->loss->problem;
    if (loss->goal == GOAL_LOSS && !is_network(loss))
        return check_loss_fits(network, loss, error);
    (void)fail_input(error, "%s is %s", model->loss->source.name,
                     is_network(loss) ? "a network, but --loss takes a loss alone" : "not a loss");
    error_hint(error, "a loss is written as in 'loss(y, t) = (y - t)^2'");
    return false;
}

static bool keep_values(scree_model *model, const struct assembly *assembly, struct error *error)
{
    model->defines = spell_json(assembly->defines, JSON_SORT_KEYS);
    model->params = spell_json(assembly->params, JSON_SORT_KEYS);
    return (model->defines && model->params) || fail_memory(error);
}

scree_status model_compile(scree_model *model, struct source_bytes network,
                           const struct recipe *stored, const scree_options *options,
                           scree_error **error)
{
    struct assembly assembly = { .network.given = network };
    struct error cause;
    scree_status status = assemble(&assembly, stored, options, &cause)
                              ? compile_part(&model->network, &assembly.network, error)
                              : report_failure(error, &cause, assembly.at_fault);
    if (status == SCREE_OK)
        status = compile_part(&model->loss, &assembly.loss, error);
    if (status == SCREE_OK &&
        !(check_roles(model, &cause) && keep_values(model, &assembly, &cause)))
        status = report_problem_failure(error, &cause, model->network);
    part_free(&assembly.network);
    part_free(&assembly.loss);
    text_free(&assembly.loss_text);
    json_decref(assembly.defines);
    json_decref(assembly.params);
    return status;
}
