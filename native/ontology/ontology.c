/* Terms and attributes, and editing. */
#include "ontology/ontology.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void mn_term_list_clear(mn_term_list *list) {
    free(list->data);
    *list = (mn_term_list){0};
}

int mn_term_list_add(mn_term_list *list, long long term, mn_error *error) {
    MN_TRY(MN_RESERVE(list->data, list->capacity, list->count + 1, error));
    list->data[list->count++] = term;
    return MN_OK;
}

int mn_term_list_export(const mn_term_list *list, mn_indices **out, mn_error *error) {
    MN_TRY(mn_indices_new(list->count, out, error));
    for (long long i = 0; i < list->count; i++) {
        (*out)->data[i] = list->data[i];
    }
    return MN_OK;
}

static bool holds(const mn_term_list *list, long long term) {
    for (long long i = 0; i < list->count; i++) {
        if (list->data[i] == term) {
            return true;
        }
    }
    return false;
}

static void drop(mn_term_list *list, long long term) {
    long long kept = 0;
    for (long long i = 0; i < list->count; i++) {
        list->data[kept] = list->data[i];
        kept += list->data[i] != term;
    }
    list->count = kept;
}

int mn_statements_add(mn_statements *statements, mn_statement statement, mn_error *error) {
    MN_TRY(MN_RESERVE(statements->data, statements->capacity, statements->count + 1, error));
    statements->data[statements->count++] = statement;
    return MN_OK;
}

void mn_statements_free(mn_statements *statements) {
    if (statements) {
        free(statements->data);
        free(statements);
    }
}

/* Leaves just the name. */
static void empty_term(mn_term *term) {
    for (int field = MN_TERM_LABEL; field < MN_TERM_FIELDS; field++) {
        free(term->fields[field]);
    }
    free(term->links[MN_PARENTS].data);
    free(term->links[MN_CHILDREN].data);
    free(term->statements.data);
    *term = (mn_term){.fields = {term->fields[MN_TERM_NAME]}};
}

int mn_ontology_new(mn_ontology **out, mn_error *error) {
    return MN_NEW_ZEROED(*out, 1, error);
}

void mn_ontology_free(mn_ontology *ontology) {
    if (!ontology) {
        return;
    }
    for (long long i = 0; i < ontology->term_keys.count; i++) {
        empty_term(&ontology->terms[i]);
        free(ontology->terms[i].fields[MN_TERM_NAME]);
    }
    mn_keys_clear(&ontology->term_keys);
    mn_keys_clear(&ontology->attribute_keys);
    free(ontology->terms);
    free(ontology->attributes);
    free(ontology->classes.data);
    free(ontology);
}

long long mn_ontology_bytes(const mn_ontology *ontology) {
    /* A term's texts and lists are taken to be as large as the term. */
    return ontology->term_keys.room + ontology->attribute_keys.room +
           2 * ontology->term_capacity * (long long)sizeof(mn_term);
}

static bool is_term(const mn_ontology *ontology, long long term) {
    return term >= 0 && term < ontology->term_keys.count;
}

static int check_term(const mn_ontology *ontology, long long term, mn_error *error) {
    return is_term(ontology, term) ? MN_OK : MN_FAIL(error, MN_INVALID, "there is no such term");
}

int mn_ontology_check_class(const mn_ontology *ontology, long long term, mn_error *error) {
    MN_TRY(check_term(ontology, term, error));
    const mn_term *found = &ontology->terms[term];
    return found->is_class
               ? MN_OK
               : MN_FAIL(error, MN_INVALID, "\"%s\" is not a class", found->fields[MN_TERM_NAME]);
}

int mn_ontology_check_attribute(const mn_ontology *ontology, long long attribute, mn_error *error) {
    return attribute >= 0 && attribute < ontology->attribute_keys.count
               ? MN_OK
               : MN_FAIL(error, MN_INVALID, "there is no such attribute");
}

static int copy_text(const char *text, char **out, mn_error *error) {
    const size_t size = strlen(text) + 1;
    MN_TRY(MN_NEW(*out, (long long)size, error));
    memcpy(*out, text, size);
    return MN_OK;
}

int mn_ontology_term(mn_ontology *ontology, const char *key, const char *name, long long *out,
                     mn_error *error) {
    long long term = mn_ontology_find(ontology, key);
    if (term < 0) {
        MN_SCOPED char *copy = NULL;
        MN_TRY(copy_text(name, &copy, error));
        MN_TRY(MN_RESERVE(ontology->terms, ontology->term_capacity, ontology->term_keys.count + 1,
                          error));
        MN_TRY(mn_keys_add(&ontology->term_keys, key, strlen(key), &term, error));
        ontology->terms[term] = (mn_term){.fields = {MN_TAKE(copy)}};
    }
    *out = term;
    return MN_OK;
}

long long mn_ontology_find(const mn_ontology *ontology, const char *key) {
    return mn_keys_find(&ontology->term_keys, key, strlen(key));
}

const char *mn_ontology_get(const mn_ontology *ontology, long long term, mn_term_field field) {
    const bool exists = is_term(ontology, term) && (unsigned)field < MN_TERM_FIELDS;
    return exists ? ontology->terms[term].fields[field] : NULL;
}

int mn_ontology_set(mn_ontology *ontology, long long term, mn_term_field field, const char *text,
                    mn_error *error) {
    MN_TRY(check_term(ontology, term, error));
    if (field == MN_TERM_NAME || (unsigned)field >= MN_TERM_FIELDS) {
        return MN_FAIL(error, MN_INVALID, "that field of a term cannot be set");
    }
    char *copy = NULL;
    MN_TRY(text ? copy_text(text, &copy, error) : MN_OK);
    free(ontology->terms[term].fields[field]);
    ontology->terms[term].fields[field] = copy;
    return MN_OK;
}

bool mn_ontology_is_class(const mn_ontology *ontology, long long term) {
    return is_term(ontology, term) && ontology->terms[term].is_class;
}

int mn_ontology_add_class(mn_ontology *ontology, long long term, mn_error *error) {
    MN_TRY(check_term(ontology, term, error));
    if (ontology->terms[term].is_class) {
        return MN_OK;
    }
    if (ontology->classes.count == MN_ONTOLOGY_MOST_CLASSES) {
        return MN_FAIL(error, MN_TOO_LARGE, "an ontology may have %d classes at most",
                       MN_ONTOLOGY_MOST_CLASSES);
    }
    MN_TRY(mn_term_list_add(&ontology->classes, term, error));
    ontology->terms[term].is_class = true;
    return MN_OK;
}

int mn_ontology_remove_class(mn_ontology *ontology, long long term, mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    const mn_term_list *parents = &ontology->terms[term].links[MN_PARENTS];
    const mn_term_list *children = &ontology->terms[term].links[MN_CHILDREN];
    for (long long i = 0; i < children->count; i++) {
        for (long long j = 0; j < parents->count; j++) {
            MN_TRY(mn_ontology_add_parent(ontology, children->data[i], parents->data[j], error));
        }
    }
    for (long long i = 0; i < children->count; i++) {
        drop(&ontology->terms[children->data[i]].links[MN_PARENTS], term);
    }
    for (long long i = 0; i < parents->count; i++) {
        drop(&ontology->terms[parents->data[i]].links[MN_CHILDREN], term);
    }
    drop(&ontology->classes, term);
    empty_term(&ontology->terms[term]);
    return MN_OK;
}

int mn_ontology_add_parent(mn_ontology *ontology, long long term, long long parent,
                           mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    MN_TRY(mn_ontology_add_class(ontology, parent, error));
    mn_term_list *parents = &ontology->terms[term].links[MN_PARENTS];
    mn_term_list *children = &ontology->terms[parent].links[MN_CHILDREN];
    if (term == parent ||
        (parents->count < children->count ? holds(parents, parent) : holds(children, term))) {
        return MN_OK;
    }
    MN_TRY(MN_RESERVE(children->data, children->capacity, children->count + 1, error));
    MN_TRY(mn_term_list_add(parents, parent, error));
    children->data[children->count++] = term;
    return MN_OK;
}

int mn_ontology_remove_parent(mn_ontology *ontology, long long term, long long parent,
                              mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    MN_TRY(mn_ontology_check_class(ontology, parent, error));
    mn_term *below = &ontology->terms[term], *above = &ontology->terms[parent];
    if (!holds(&below->links[MN_PARENTS], parent)) {
        return MN_FAIL(error, MN_INVALID, "\"%s\" is not a parent of \"%s\"",
                       above->fields[MN_TERM_NAME], below->fields[MN_TERM_NAME]);
    }
    drop(&below->links[MN_PARENTS], parent);
    drop(&above->links[MN_CHILDREN], term);
    return MN_OK;
}

static int by_name(const void *left, const void *right, void *terms) {
    const mn_term *all = terms;
    const long long a = *(const long long *)left, b = *(const long long *)right;
    const int order = strcmp(all[a].fields[MN_TERM_NAME], all[b].fields[MN_TERM_NAME]);
    return order ? order : (a > b) - (a < b);
}

int mn_ontology_attribute(mn_ontology *ontology, long long relation, const mn_indices *values,
                          long long *out, mn_error *error) {
    MN_TRY(check_term(ontology, relation, error));
    MN_SCOPED long long *key = NULL;
    MN_TRY(MN_NEW(key, 1 + values->count, error));
    key[0] = relation;
    for (long long i = 0; i < values->count; i++) {
        MN_TRY(check_term(ontology, values->data[i], error));
        key[1 + i] = values->data[i];
    }
    qsort_r(key + 1, (size_t)values->count, sizeof *key, by_name, ontology->terms);
    size_t length = 1;
    for (long long i = 1; i <= values->count; i++) {
        if (length == 1 || key[i] != key[length - 1]) {
            key[length++] = key[i];
        }
    }
    const long long next = ontology->attribute_keys.count;
    MN_TRY(MN_RESERVE(ontology->attributes, ontology->attribute_capacity, next + 1, error));
    ontology->attributes[next] = (mn_attribute_state){0};
    return mn_keys_add(&ontology->attribute_keys, key, length * sizeof *key, out, error);
}

mn_attribute mn_ontology_parts_of(const mn_ontology *ontology, long long attribute) {
    const long long *key = mn_keys_get(&ontology->attribute_keys, attribute);
    const long long length = ontology->attribute_keys.keys[attribute].size / (long long)sizeof *key;
    return (mn_attribute){key[0], key + 1, length - 1, ontology->attributes[attribute].graded};
}

int mn_ontology_parts(const mn_ontology *ontology, long long attribute, mn_attribute *out,
                      mn_error *error) {
    MN_TRY(mn_ontology_check_attribute(ontology, attribute, error));
    *out = mn_ontology_parts_of(ontology, attribute);
    return MN_OK;
}

/* The count, if the attribute is not there. */
static long long place_of(const mn_statements *statements, long long attribute) {
    long long place = 0;
    while (place < statements->count && statements->data[place].attribute != attribute) {
        place++;
    }
    return place;
}

int mn_ontology_add_attribute(mn_ontology *ontology, long long term, long long attribute,
                              double amount, mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    MN_TRY(mn_ontology_check_attribute(ontology, attribute, error));
    if (!(fabs(amount) <= FLT_MAX)) {
        return MN_FAIL(error, MN_INVALID, "an attribute's number cannot be %g", amount);
    }
    mn_statements *own = &ontology->terms[term].statements;
    const long long place = place_of(own, attribute);
    if (place == own->count) {
        MN_TRY(mn_statements_add(own, (mn_statement){attribute, term, 1, 0}, error));
    }
    if (!mn_ontology_parts_of(ontology, attribute).count) {
        own->data[place].amount = amount;
        ontology->attributes[attribute].graded |= amount != 0 && amount != 1;
    }
    return MN_OK;
}

int mn_ontology_remove_attribute(mn_ontology *ontology, long long term, long long attribute,
                                 mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    mn_statements *own = &ontology->terms[term].statements;
    const long long place = place_of(own, attribute);
    if (place == own->count) {
        return MN_FAIL(error, MN_INVALID, "the class has no such attribute of its own");
    }
    own->count--;
    memmove(own->data + place, own->data + place + 1,
            (size_t)(own->count - place) * sizeof *own->data);
    return MN_OK;
}

/* `places` gives each of the other's terms in this ontology. */
static int merge_class(mn_ontology *ontology, const mn_ontology *other, long long term,
                       const long long *places, mn_error *error) {
    const mn_term *source = &other->terms[term];
    for (long long i = 0; i < source->links[MN_PARENTS].count; i++) {
        const long long parent = source->links[MN_PARENTS].data[i];
        MN_TRY(mn_ontology_add_parent(ontology, places[term], places[parent], error));
    }
    for (long long i = 0; i < source->statements.count; i++) {
        const mn_statement statement = source->statements.data[i];
        const mn_attribute parts = mn_ontology_parts_of(other, statement.attribute);
        MN_OWNED(mn_indices) values = NULL;
        MN_TRY(mn_indices_new(parts.count, &values, error));
        for (long long j = 0; j < parts.count; j++) {
            values->data[j] = places[parts.values[j]];
        }
        long long made = 0;
        MN_TRY(mn_ontology_attribute(ontology, places[parts.relation], values, &made, error));
        MN_TRY(mn_ontology_add_attribute(ontology, places[term], made, statement.amount, error));
    }
    return MN_OK;
}

int mn_ontology_merge(mn_ontology *ontology, const mn_ontology *other, mn_error *error) {
    if (ontology == other) {
        return MN_OK;
    }
    MN_SCOPED long long *places = NULL;
    MN_TRY(MN_NEW_ZEROED(places, other->term_keys.count, error));
    for (long long i = 0; i < other->term_keys.count; i++) {
        char *const *fields = other->terms[i].fields;
        MN_TRY(mn_ontology_term(ontology, mn_keys_get(&other->term_keys, i), fields[MN_TERM_NAME],
                                &places[i], error));
        for (int field = MN_TERM_LABEL; field < MN_TERM_FIELDS; field++) {
            if (fields[field]) {
                MN_TRY(mn_ontology_set(ontology, places[i], field, fields[field], error));
            }
        }
    }
    for (long long i = 0; i < other->classes.count; i++) {
        MN_TRY(mn_ontology_add_class(ontology, places[other->classes.data[i]], error));
    }
    for (long long i = 0; i < other->classes.count; i++) {
        MN_TRY(merge_class(ontology, other, other->classes.data[i], places, error));
    }
    return MN_OK;
}
