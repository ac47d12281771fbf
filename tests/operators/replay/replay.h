/* Runs cases in the format of ../vectors/README.md, through Weir's public API. */
#pragma once

#include <weir/hot.h>
#include <weir/operators.h>
#include <weir/test.h>

#include <jansson.h>

/* One case. What its pipeline needs lives in the scope of its loop. */
struct replay {
    weir_loop *loop;
    char *fault; /* the first thing that was wrong with the case, or with its result */
};

void note_fault(struct replay *replay, const char *format, ...) WEIR_PRINTF(2, 3);

/* Returns NULL if the case passes, or else why not, for the caller to free. */
char *run_case(const json_t *spec);

/* A malformed node is noted as a fault, and gives a stream that does nothing. */
weir_flux *build_node(struct replay *replay, const json_t *json);

/* ---- Named functions ---- */

enum family {
    MAPPING = 'F',
    PREDICATE = 'T',
    REDUCER = 'R',
    AGGREGATE = 'A',
    INNER_STREAM = 'I',
};

/* The context of the callbacks below. */
struct function {
    int which;
    int64_t k;
};

/* The `which` for a name, or -1. */
int find_function(enum family family, const char *name);

void apply_mapping(void *function, weir_value item, weir_sink *out);
bool apply_predicate(void *function, weir_value item);
void apply_reducer(void *function, weir_value total, weir_value item, weir_sink *out);
weir_flux *apply_inner(void *function, weir_value item, weir_scope *scope);
weir_flux *apply_aggregate(void *function, weir_value window, weir_scope *scope);

/* WEIR_OK for a kind that is unknown. */
weir_code code_of_kind(const char *kind);
const char *kind_of_code(weir_code code);
