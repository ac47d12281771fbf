/* What the generator writes about: the request's declarations, with their comments, their run-time
 * descriptors and the C names that they were given. The examples are for `package shop`. */
#pragma once

#include "message/field.h"
#include "plugin/names.h"
#include "schema/descriptor.pb-c.h"

/* The names of a message or an enum. */
typedef struct weir_model_type {
    const char *name;    /* Shop__Order */
    const char *stem;    /* shop__order */
    const char *symbol;  /* the same, after weir_ if it is compiled into the library */
    const char *macro;   /* SHOP__ORDER */
    const char *helpers; /* shop_order */
    const char *comment; /* "" for none, here and below */
} weir_model_type;

typedef struct weir_model_constant {
    const char *name; /* SHOP__STATUS__OPEN */
    const char *comment;
} weir_model_constant;

typedef struct weir_model_enum {
    struct weir_model_enum *next;
    weir_model_type type;
    const Weir__Descriptor__Enum *source;
    const ProtobufCEnumDescriptor *descriptor;
    weir_model_constant *constants; /* as declared */
} weir_model_enum;

typedef struct weir_model_field {
    const weir_field *descriptor;
    const weir_model_type *target; /* of a message or enum field */
    struct weir_model_oneof *oneof;
    const char *member;
    const char *quantifier; /* n_items, has_limit, payment_case, or NULL */
    const char *constant;   /* SHOP__ORDER__PAYMENT_CARD, in a oneof */
    const char *comment;
} weir_model_field;

typedef struct weir_model_oneof {
    const weir_model_field *first; /* NULL for the oneof behind a proto3 `optional` */
    const char *member;            /* payment_case */
    const char *type;              /* Shop__Order__PaymentCase */
    const char *not_set;           /* SHOP__ORDER__PAYMENT__NOT_SET */
    const char *comment;
} weir_model_oneof;

typedef struct weir_model_message {
    struct weir_model_message *next;
    weir_model_type type;
    const Weir__Descriptor__Message *source;
    const ProtobufCMessageDescriptor *descriptor;
    weir_model_field *fields; /* as declared */
    size_t field_count;
    weir_model_oneof *oneofs;
    size_t oneof_count;
    const char *literal;  /* SHOP_ORDER */
    const char *accessor; /* shop_as_order */
} weir_model_message;

typedef struct weir_model_method {
    const weir_method *descriptor;
    const weir_model_message *request;
    const weir_model_message *reply;
    const char *member; /* get */
    const char *stub;   /* shop_orders_get */
    const char *comment;
} weir_model_method;

typedef struct weir_model_service {
    const weir_interface *descriptor;
    const char *name;  /* shop_orders, the client's type and the stem of the rest */
    const char *macro; /* SHOP_ORDERS_ENDPOINTS */
    weir_model_method *methods;
    size_t method_count;
    const char *comment;
} weir_model_service;

typedef struct weir_model_file {
    const Weir__Descriptor__File *source;
    const char *path;    /* shop/orders, without .proto */
    const char *include; /* shop/orders.weir.h */
    const char *symbol;  /* of its weir_proto_file */
    bool in_library;
    const struct weir_model_file **imports;
    weir_model_enum *enums; /* nested ones too */
    weir_model_message *messages;
    weir_model_service *services;
    size_t service_count;
} weir_model_file;

typedef struct weir_model {
    const weir_schema *schema;
    weir_names names; /* at file scope, in all files together */
    struct weir_model_entry *types;
    weir_model_file *files;
    size_t file_count;
} weir_model;

/* `files` has each file after its imports, and `schema` was loaded from them. */
void weir_model_build(weir_model *model, const weir_schema *schema,
                      Weir__Descriptor__File *const *files, size_t count);
void weir_model_clear(weir_model *model);

/* NULL if there is none. */
const weir_model_file *weir_model_find_file(const weir_model *model, const char *name);
const weir_model_message *weir_model_message_of(const weir_model *model,
                                                const ProtobufCMessageDescriptor *descriptor);

/* The field of a message that has this descriptor. */
const weir_model_field *weir_model_field_of(const weir_model_message *message,
                                            const weir_field *descriptor);
