/* A keeper stands between the supervisor and one program, so that something is
 * always there to end the program's whole tree: when the program dies, when the
 * supervisor says so, and when the supervisor is itself killed.
 *
 * It is the `weir` binary under another name. Its orders come on descriptors,
 * not as arguments, so a search for the program by name never finds the keeper. */
#pragma once

#define WEIR_KEEPER_NAME "weir-keeper"

/* Descriptors up to the lifeline are passed on to the program. */
enum weir_keeper_descriptor {
    WEIR_KEEPER_LIFELINE = 3,
    WEIR_KEEPER_ORDERS, /* a file of strings, each with its NUL: the grace period in ms, the
                         * directory, the path, argc, the arguments, the environment */
    WEIR_KEEPER_LEASH,  /* a packet socket: signal numbers come in as bytes, and reports go out */
    WEIR_KEEPER_OUTPUT, /* the reading end of the program's output, for when nobody else reads it */
    WEIR_KEEPER_TETHER, /* only held open; see home.h */
    WEIR_KEEPER_DESCRIPTORS,
};

typedef struct weir_keeper_report {
    enum {
        WEIR_KEEPER_STARTED, /* value: the process id */
        WEIR_KEEPER_SUSPENDED,
        WEIR_KEEPER_RESUMED,
        WEIR_KEEPER_ENDED, /* value: the wait status */
    } event;
    int value;
} weir_keeper_report;

/* The whole of a keeper's life. `main` calls it when argv[0] is WEIR_KEEPER_NAME. */
_Noreturn void weir_keeper_run(void);
