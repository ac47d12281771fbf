/* What a .proto file declares, as plain data. Generated code fills it in at build time, and
 * weir_schema_load() at run time. It is immutable, so any thread may read it. */
#pragma once

#include <weir/message.h>

WEIR_BEGIN

typedef struct weir_call weir_call;
typedef struct weir_interface weir_interface;
typedef struct weir_proto_file weir_proto_file;

typedef enum weir_shape {
    WEIR_UNARY,           /* (A) returns (B) */
    WEIR_SERVER_STREAM,   /* (A) returns (stream B) */
    WEIR_CLIENT_STREAM,   /* (stream A) returns (B) */
    WEIR_BIDI_STREAM,     /* (stream A) returns (stream B) */
    WEIR_FIRE_AND_FORGET, /* (A), with option (weir.fire_and_forget) */
} weir_shape;

/* A method's `idempotency_level` option. */
typedef enum weir_idempotency {
    WEIR_IDEMPOTENCY_UNKNOWN,
    WEIR_NO_SIDE_EFFECTS,
    WEIR_IDEMPOTENT,
} weir_idempotency;

/* What a handler is given: `message`, borrowed, or if the shape streams its requests, `stream`,
 * which the handler consumes. The other is NULL. */
typedef struct weir_handler_input {
    const ProtobufCMessage *message;
    weir_flux *stream;
} weir_handler_input;

typedef struct weir_method {
    const char *name;       /* "shop.Orders.Get" */
    const char *short_name; /* "Get" */
    const weir_interface *interface;
    size_t index; /* in interface->methods */
    weir_shape shape;
    weir_idempotency idempotency;
    const ProtobufCMessageDescriptor *request;
    const ProtobufCMessageDescriptor *reply;
    /* Calls the typed handler out of a handler table; use weir_endpoints_invoke(). NULL in a schema
     * that was loaded at run time. */
    weir_flux *(*thunk)(const void *handlers, void *state, weir_call *call,
                        weir_handler_input request);
} weir_method;

/* A .proto `service`. */
struct weir_interface {
    const char *name; /* "shop.Orders" */
    const weir_method *methods;
    size_t method_count;
    const weir_proto_file *file; /* NULL in a schema that was loaded at run time */
};

/* An interface and the handlers that serve it. Generated macros initialise one:
 *
 *     static const weir_endpoints orders = SHOP_ORDERS_ENDPOINTS(.get = get, .watch = watch); */
typedef struct weir_endpoints {
    const weir_interface *interface;
    const void *handlers; /* a generated table: a function pointer for each method, in order */
} weir_endpoints;

static inline bool weir_shape_streams_requests(weir_shape shape)
{
    return shape == WEIR_CLIENT_STREAM || shape == WEIR_BIDI_STREAM;
}

static inline bool weir_shape_streams_replies(weir_shape shape)
{
    return shape == WEIR_SERVER_STREAM || shape == WEIR_BIDI_STREAM;
}

/* Whether the table has a handler for `method`, which belongs to its interface. */
bool weir_endpoints_implement(const weir_endpoints *endpoints, const weir_method *method);

/* Runs the handler of `method`, on the loop that owns `state`, and gives the caller its replies:
 * an empty Flux for fire-and-forget, and an error for a handler that was left out (UNIMPLEMENTED)
 * or returned NULL (INTERNAL). Always consumes `request.stream`. */
weir_flux *weir_endpoints_invoke(const weir_endpoints *endpoints, const weir_method *method,
                                 void *state, weir_call *call, weir_handler_input request);

/* Appends a google.protobuf.FileDescriptorSet that describes the interfaces and all that they
 * import. Where that includes google.protobuf.Any, it describes every file in the program. */
void weir_interfaces_describe(const weir_interface *const *interfaces, size_t count,
                              weir_buffer *out);

/* Types and interfaces that the program was not built with. */
typedef struct weir_schema weir_schema;

/* Builds a schema from an untrusted FileDescriptorSet that holds all its imports. The caller frees
 * it, after the last message of its types. Fails with INVALID_ARGUMENT. */
weir_error *weir_schema_load(const void *file_descriptor_set, size_t size, weir_schema **schema);
void weir_schema_free(weir_schema *schema);

/* Look-ups by full name. The result lives as long as the schema, and is NULL if there is none. */
const ProtobufCMessageDescriptor *weir_schema_message(const weir_schema *schema, const char *name);
const ProtobufCEnumDescriptor *weir_schema_enum(const weir_schema *schema, const char *name);
const weir_interface *weir_schema_interface(const weir_schema *schema, const char *name);

WEIR_END
