#pragma once

typedef struct mn_error mn_error;
typedef struct mn_indices mn_indices;
typedef struct mn_tensor mn_tensor;

/* Classes, their hierarchy and their attributes. Every class, relation and value is a numbered
 * term. An attribute, also numbered, is a relation with a set of alternative values; one with no
 * values stands for a number, which each class that has it gives. The hierarchy may have cycles.
 * Queries mark what they visit, so one ontology serves one thread at a time. */
typedef struct mn_ontology mn_ontology;

enum {
    MN_ONTOLOGY_MOST_CLASSES = 150000,
    MN_ONTOLOGY_MOST_STEPS = 8,      /* in a walk */
    MN_ONTOLOGY_MOST_WALKS = 100000, /* from a class */
    MN_ONTOLOGY_MOST_CELLS = 1 << 28 /* in a matrix */
};

typedef enum {
    MN_TERM_NAME,
    MN_TERM_LABEL,
    MN_TERM_DESCRIPTION,
    MN_TERM_IRI,
    MN_TERM_KIND,      /* of a relation */
    MN_TERM_RECOGNISE, /* "yes" or "no" */
    MN_TERM_FIELDS
} mn_term_field;

typedef enum { MN_PARENTS, MN_CHILDREN, MN_ANCESTORS, MN_DESCENDANTS } mn_relatives;
typedef enum { MN_ROOTS, MN_LEAVES } mn_ends;

/* An attribute as a class has it. */
typedef struct {
    long long attribute;
    long long owner; /* the class that it is said of */
    double amount;   /* 1, unless the attribute is a number */
    int step;        /* in a list of walks, 0 starts the next one */
} mn_statement;

typedef struct {
    mn_statement *data;
    long long count, capacity;
} mn_statements;

typedef struct {
    long long relation;
    const long long *values; /* in the order of their names; valid until the next edit */
    long long count;
    _Bool graded; /* whether a class has had a number other than 0 or 1 */
} mn_attribute;

int mn_ontology_new(mn_ontology **out, mn_error *error);
void mn_ontology_free(mn_ontology *ontology);
long long mn_ontology_bytes(const mn_ontology *ontology);
void mn_statements_free(mn_statements *statements);

/* The term with this key, which is made under `name` if there is none. Spellings that should be one
 * term are for the caller to give one key. */
int mn_ontology_term(mn_ontology *ontology, const char *key, const char *name, long long *out,
                     mn_error *error);
long long mn_ontology_find(const mn_ontology *ontology, const char *key); /* or -1 */

/* Null if the field is not set, or there is no such term. */
const char *mn_ontology_get(const mn_ontology *ontology, long long term, mn_term_field field);
/* A null text clears the field. */
int mn_ontology_set(mn_ontology *ontology, long long term, mn_term_field field, const char *text,
                    mn_error *error);

_Bool mn_ontology_is_class(const mn_ontology *ontology, long long term);
int mn_ontology_add_class(mn_ontology *ontology, long long term, mn_error *error);

/* Its children move up to its parents. The term stays, as a value. */
int mn_ontology_remove_class(mn_ontology *ontology, long long term, mn_error *error);

/* Makes `parent` a class if it is not one. */
int mn_ontology_add_parent(mn_ontology *ontology, long long term, long long parent,
                           mn_error *error);
int mn_ontology_remove_parent(mn_ontology *ontology, long long term, long long parent,
                              mn_error *error);

/* The attribute with this relation and these values, in any order; made if there is none. */
int mn_ontology_attribute(mn_ontology *ontology, long long relation, const mn_indices *values,
                          long long *out, mn_error *error);
int mn_ontology_parts(const mn_ontology *ontology, long long attribute, mn_attribute *out,
                      mn_error *error);
int mn_ontology_add_attribute(mn_ontology *ontology, long long term, long long attribute,
                              double amount, mn_error *error);
int mn_ontology_remove_attribute(mn_ontology *ontology, long long term, long long attribute,
                                 mn_error *error);

/* Adds all of `other`, matching terms by key. Its texts and numbers win, but not its spellings.
 * After a failure, a part may have been added. */
int mn_ontology_merge(mn_ontology *ontology, const mn_ontology *other, mn_error *error);

/* In the order in which they were added. */
int mn_ontology_classes(const mn_ontology *ontology, mn_indices **out, mn_error *error);

/* Nearest first, and without the class itself. */
int mn_ontology_relatives(mn_ontology *ontology, long long term, mn_relatives which,
                          mn_indices **out, mn_error *error);

/* The classes with nothing above, or below. A cycle at an end is given by its first class. */
int mn_ontology_ends(mn_ontology *ontology, mn_ends which, mn_indices **out, mn_error *error);

/* Each attribute that any class has, as the first of them has it. */
int mn_ontology_in_use(mn_ontology *ontology, mn_statements **out, mn_error *error);

/* Each attribute once, as the nearest class has it. */
int mn_ontology_attributes(mn_ontology *ontology, long long term, _Bool inherited,
                           mn_statements **out, mn_error *error);

/* Every walk along attributes that ends at a value with nothing more to say, or after `depth`
 * steps. A step has one value at most, and no walk comes back to a class. */
int mn_ontology_walks(mn_ontology *ontology, long long term, int depth, mn_statements **out,
                      mn_error *error);

/* The attributes of the classes, inherited too, split into single values. */
int mn_ontology_columns(mn_ontology *ontology, const mn_indices *classes, mn_indices **out,
                        mn_error *error);

/* Classes x columns: 1 for a value, 1/n for each of n alternatives, a number as it is, else 0. */
int mn_ontology_matrix(mn_ontology *ontology, const mn_indices *classes, const mn_indices *columns,
                       mn_tensor **out, mn_error *error);
