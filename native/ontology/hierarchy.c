/* Searches up and down the hierarchy. None recurses, since a chain may be very long. */
#include "ontology/ontology.h"

static int visit(mn_ontology *ontology, long long term, mn_term_list *reached, mn_error *error) {
    if (ontology->terms[term].mark == ontology->mark) {
        return MN_OK;
    }
    ontology->terms[term].mark = ontology->mark;
    return mn_term_list_add(reached, term, error);
}

int mn_ontology_reach(mn_ontology *ontology, long long start, mn_relatives links,
                      mn_term_list *reached, mn_error *error) {
    long long next = reached->count;
    MN_TRY(visit(ontology, start, reached, error));
    for (; next < reached->count; next++) {
        const mn_term_list *linked = &ontology->terms[reached->data[next]].links[links];
        for (long long i = 0; i < linked->count; i++) {
            MN_TRY(visit(ontology, linked->data[i], reached, error));
        }
    }
    return MN_OK;
}

int mn_ontology_classes(const mn_ontology *ontology, mn_indices **out, mn_error *error) {
    return mn_term_list_export(&ontology->classes, out, error);
}

int mn_ontology_relatives(mn_ontology *ontology, long long term, mn_relatives which,
                          mn_indices **out, mn_error *error) {
    MN_TRY(mn_ontology_check_class(ontology, term, error));
    if (which == MN_PARENTS || which == MN_CHILDREN) {
        return mn_term_list_export(&ontology->terms[term].links[which], out, error);
    }
    MN_SCOPED_TERMS reached = {0};
    ontology->mark++;
    MN_TRY(mn_ontology_reach(ontology, term, which == MN_ANCESTORS ? MN_PARENTS : MN_CHILDREN,
                             &reached, error));
    return mn_term_list_export(&(mn_term_list){reached.data + 1, reached.count - 1, 0}, out, error);
}

/* Searches from each class in turn, and keeps those that no earlier search had reached. They are
 * kept in reverse. */
static int keep_unreached(mn_ontology *ontology, const mn_term_list *classes, mn_relatives links,
                          mn_term_list *kept, mn_error *error) {
    MN_SCOPED_TERMS reached = {0};
    ontology->mark++;
    for (long long i = 0; i < classes->count; i++) {
        reached.count = 0;
        MN_TRY(mn_ontology_reach(ontology, classes->data[i], links, &reached, error));
        if (reached.count) {
            MN_TRY(mn_term_list_add(kept, classes->data[i], error));
        }
    }
    for (long long i = 0, j = kept->count - 1; i < j; i++, j--) {
        const long long term = kept->data[i];
        kept->data[i] = kept->data[j];
        kept->data[j] = term;
    }
    return MN_OK;
}

/* Of the classes that the first pass keeps, only a later one can reach an earlier one. So the
 * second pass, going backwards, keeps just those that nothing outside their own cycle reaches. */
int mn_ontology_ends(mn_ontology *ontology, mn_ends which, mn_indices **out, mn_error *error) {
    const mn_relatives inwards = which == MN_ROOTS ? MN_CHILDREN : MN_PARENTS;
    MN_SCOPED_TERMS candidates = {0};
    MN_SCOPED_TERMS ends = {0};
    MN_TRY(keep_unreached(ontology, &ontology->classes, inwards, &candidates, error));
    MN_TRY(keep_unreached(ontology, &candidates, inwards, &ends, error));
    return mn_term_list_export(&ends, out, error);
}
