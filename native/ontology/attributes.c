/* What a class has: its attributes with inheritance, its walks, and its row of the matrix. */
#include <math.h>
#include <string.h>

#include "ontology/ontology.h"

/* Keeps each attribute's first statement. */
static void drop_repeats(mn_ontology *ontology, mn_statements *statements) {
    long long kept = 0;
    ontology->mark++;
    for (long long i = 0; i < statements->count; i++) {
        long long *mark = &ontology->attributes[statements->data[i].attribute].mark;
        statements->data[kept] = statements->data[i];
        kept += *mark != ontology->mark;
        *mark = ontology->mark;
    }
    statements->count = kept;
}

/* The statements of some classes, less those that repeat an attribute. */
static int gather(mn_ontology *ontology, const mn_term_list *owners, mn_statements **out,
                  mn_error *error) {
    MN_OWNED(mn_statements) found = NULL;
    MN_TRY(MN_NEW_ZEROED(found, 1, error));
    for (long long i = 0; i < owners->count; i++) {
        const mn_statements *own = &ontology->terms[owners->data[i]].statements;
        for (long long j = 0; j < own->count; j++) {
            MN_TRY(mn_statements_add(found, own->data[j], error));
        }
    }
    drop_repeats(ontology, found);
    *out = MN_TAKE(found);
    return MN_OK;
}

int mn_ontology_in_use(mn_ontology *ontology, mn_statements **out, mn_error *error) {
    return gather(ontology, &ontology->classes, out, error);
}

int mn_ontology_attributes(mn_ontology *ontology, long long term, bool inherited,
                           mn_statements **out, mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    MN_SCOPED_TERMS owners = {0};
    ontology->mark++;
    MN_TRY(inherited ? mn_ontology_reach(ontology, term, MN_PARENTS, &owners, error)
                     : mn_term_list_add(&owners, term, error));
    return gather(ontology, &owners, out, error);
}

/* A class's attributes with a statement for each alternative, whose amount is its share. */
static int single_values(mn_ontology *ontology, long long term, mn_statements **out,
                         mn_error *error) {
    MN_OWNED(mn_statements) whole = NULL;
    MN_OWNED(mn_statements) singles = NULL;
    MN_TRY(mn_ontology_attributes(ontology, term, true, &whole, error));
    MN_TRY(MN_NEW_ZEROED(singles, 1, error));
    for (long long i = 0; i < whole->count; i++) {
        const long long attribute = whole->data[i].attribute;
        const long long count = mn_ontology_parts_of(ontology, attribute).count;
        for (long long j = 0; j < count || j == 0; j++) {
            mn_statement single = whole->data[i];
            if (count > 1) {
                const mn_attribute parts = mn_ontology_parts_of(ontology, attribute);
                long long value = parts.values[j];
                MN_TRY(mn_ontology_attribute(ontology, parts.relation, &(mn_indices){&value, 1},
                                             &single.attribute, error));
                single.amount = 1.0 / (double)count;
            }
            MN_TRY(mn_statements_add(singles, single, error));
        }
    }
    *out = MN_TAKE(singles);
    return MN_OK;
}

typedef struct {
    mn_ontology *ontology;
    int depth;
    long long classes[MN_ONTOLOGY_MOST_STEPS]; /* where each step starts */
    mn_statement steps[MN_ONTOLOGY_MOST_STEPS];
    mn_statements *walks;
    long long walk_count;
} walker;

static int end_walk(walker *self, int length, mn_error *error) {
    if (++self->walk_count > MN_ONTOLOGY_MOST_WALKS) {
        return MN_FAIL(error, MN_TOO_LARGE, "a class has over %d branches; choose a smaller depth",
                       MN_ONTOLOGY_MOST_WALKS);
    }
    for (int step = 0; step < length; step++) {
        self->steps[step].step = step;
        MN_TRY(mn_statements_add(self->walks, self->steps[step], error));
    }
    return MN_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MN_ONTOLOGY_MOST_STEPS
static int walk_on(walker *self, long long term, int length, mn_error *error) {
    bool ends = length == self->depth || !mn_ontology_is_class(self->ontology, term);
    for (int step = 0; step < length; step++) {
        ends |= self->classes[step] == term;
    }
    if (ends) {
        return end_walk(self, length, error);
    }
    MN_OWNED(mn_statements) next = NULL;
    MN_TRY(single_values(self->ontology, term, &next, error));
    drop_repeats(self->ontology, next);
    self->classes[length] = term;
    for (long long i = 0; i < next->count; i++) {
        const mn_attribute parts = mn_ontology_parts_of(self->ontology, next->data[i].attribute);
        self->steps[length] = next->data[i];
        MN_TRY(walk_on(self, parts.count ? parts.values[0] : -1, length + 1, error));
    }
    return next->count ? MN_OK : end_walk(self, length, error);
}

int mn_ontology_walks(mn_ontology *ontology, long long term, int depth, mn_statements **out,
                      mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    if (depth < 1 || depth > MN_ONTOLOGY_MOST_STEPS) {
        return MN_FAIL(error, MN_INVALID, "depth must be from 1 to %d, not %d",
                       MN_ONTOLOGY_MOST_STEPS, depth);
    }
    MN_OWNED(mn_statements) walks = NULL;
    MN_TRY(MN_NEW_ZEROED(walks, 1, error));
    walker self = {.ontology = ontology, .depth = depth, .walks = walks};
    MN_TRY(walk_on(&self, term, 0, error));
    *out = MN_TAKE(walks);
    return MN_OK;
}

static int check_cells(long long rows, long long columns, mn_error *error) {
    return (double)rows * (double)columns <= MN_ONTOLOGY_MOST_CELLS
               ? MN_OK
               : MN_FAIL(error, MN_TOO_LARGE,
                         "a matrix of %lld classes would have over %d cells; choose fewer classes",
                         rows, MN_ONTOLOGY_MOST_CELLS);
}

int mn_ontology_columns(mn_ontology *ontology, const mn_indices *classes, mn_indices **out,
                        mn_error *error) {
    MN_SCOPED_TERMS columns = {0};
    __attribute__((cleanup(mn_keys_clear))) mn_keys seen = {0};
    for (long long row = 0; row < classes->count; row++) {
        MN_OWNED(mn_statements) singles = NULL;
        MN_TRY(single_values(ontology, classes->data[row], &singles, error));
        for (long long i = 0; i < singles->count; i++) {
            long long attribute = singles->data[i].attribute, column = 0;
            MN_TRY(mn_keys_add(&seen, &attribute, sizeof attribute, &column, error));
            if (column == columns.count) {
                MN_TRY(mn_term_list_add(&columns, attribute, error));
            }
        }
        MN_TRY(check_cells(classes->count, columns.count, error));
    }
    return mn_term_list_export(&columns, out, error);
}

int mn_ontology_matrix(mn_ontology *ontology, const mn_indices *classes, const mn_indices *columns,
                       mn_tensor **out, mn_error *error) {
    MN_TRY(check_cells(classes->count, columns->count, error));
    const long long known = ontology->attribute_keys.count;
    MN_SCOPED long long *places = NULL; /* each attribute's column, from 1 */
    MN_TRY(MN_NEW_ZEROED(places, known, error));
    for (long long i = 0; i < columns->count; i++) {
        MN_TRY(mn_ontology_check_attribute(ontology, columns->data[i], error));
        places[columns->data[i]] = i + 1;
    }
    MN_OWNED(mn_tensor) matrix = NULL;
    MN_TRY(mn_tensor_new_matrix(classes->count, columns->count, &matrix, error));
    memset(matrix->data, 0, (size_t)matrix->count * sizeof(float));
    for (long long row = 0; row < classes->count; row++) {
        MN_OWNED(mn_statements) singles = NULL;
        MN_TRY(single_values(ontology, classes->data[row], &singles, error));
        for (long long i = 0; i < singles->count; i++) {
            const mn_statement single = singles->data[i];
            if (single.attribute < known && places[single.attribute]) {
                float *cell = &matrix->data[row * columns->count + places[single.attribute] - 1];
                *cell = *cell > 0 ? fmaxf(*cell, (float)single.amount) : (float)single.amount;
            }
        }
    }
    *out = MN_TAKE(matrix);
    return MN_OK;
}
