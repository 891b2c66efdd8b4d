#pragma once

#include <meniscus/ontology.h>

#include "base/keys.h"
#include "tensor/tensor.h"

typedef struct {
    long long *data;
    long long count, capacity;
} mn_term_list;

typedef struct {
    char *fields[MN_TERM_FIELDS];
    mn_term_list links[2]; /* by MN_PARENTS and MN_CHILDREN */
    mn_statements statements;
    long long mark;
    bool is_class;
} mn_term;

typedef struct {
    long long mark;
    bool graded;
} mn_attribute_state;

struct mn_ontology {
    mn_keys term_keys;
    mn_keys attribute_keys; /* each is the relation's term, then the values' */
    mn_term *terms;
    mn_attribute_state *attributes;
    long long term_capacity, attribute_capacity;
    mn_term_list classes;

    /* A search takes the next mark and leaves it on what it visits, so it costs only what it
     * visits: nothing is cleared. */
    long long mark;
};

MN_DEFINE_OWNED(mn_ontology)
MN_DEFINE_OWNED(mn_statements)

void mn_term_list_clear(mn_term_list *list);
#define MN_SCOPED_TERMS __attribute__((cleanup(mn_term_list_clear))) mn_term_list

int mn_term_list_add(mn_term_list *list, long long term, mn_error *error);
int mn_term_list_export(const mn_term_list *list, mn_indices **out, mn_error *error);
int mn_statements_add(mn_statements *statements, mn_statement statement, mn_error *error);

int mn_ontology_check_class(const mn_ontology *ontology, long long term, mn_error *error);
int mn_ontology_check_attribute(const mn_ontology *ontology, long long attribute, mn_error *error);

/* mn_ontology_parts() for an attribute that is known to exist. */
mn_attribute mn_ontology_parts_of(const mn_ontology *ontology, long long attribute);

/* Appends `start` and all that its links lead to, nearest first, but none with the current mark. */
int mn_ontology_reach(mn_ontology *ontology, long long start, mn_relatives links,
                      mn_term_list *reached, mn_error *error);
