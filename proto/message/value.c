#include <pthread.h>

#include "codec/codec.h"
#include "message/hooks.h"

const weir_message_traits weir_plain_traits = {.has_required = true};

static const char *name_of(const void *message)
{
    return ((const ProtobufCMessage *)message)->descriptor->name;
}

static void format(weir_buffer *out, const void *message)
{
    weir_error *error = weir_message_encode(WEIR_JSON, message, out);
    if (error)
        weir_buffer_printf(out, "<%s>", error->message);
    weir_error_unref(error);
}

const weir_type weir_message_type = {
    .name = "message",
    .name_of = name_of,
    .measure = weir_message_measure_copy,
    .copy = weir_message_copy,
    .equal = weir_message_equal,
    .hash = weir_message_hash,
    .format = format,
};

WEIR_THREAD_LOCAL weir_value weir_message_in_hand;

weir_value weir_message_value(const ProtobufCMessage *message)
{
    if (message && message == weir_message_in_hand.as.object)
        return weir_message_in_hand;
    if (WEIR_LIKELY(message && message->descriptor))
        return weir_object(&weir_message_type, message);
    weir_fail(WEIR_INTERNAL, "weir_message() was given %s",
              message ? "a struct that was not made by its literal or __INIT macro" : "NULL");
    return weir_none();
}

const ProtobufCMessage *weir_message_of(weir_value value)
{
    return weir_type_of(value) == &weir_message_type ? value.as.object : NULL;
}

static bool is_of_type(weir_value value, const ProtobufCMessageDescriptor *type)
{
    const ProtobufCMessage *message = weir_message_of(value);
    return message && message->descriptor == type;
}

weir_error *weir_message_expect(weir_value value, const ProtobufCMessageDescriptor *type)
{
    if (WEIR_LIKELY(is_of_type(value, type)))
        return NULL;
    return weir_error_new(WEIR_INTERNAL, "expected a message of type %s, but got %s", type->name,
                          weir_type_name(value));
}

const ProtobufCMessage *weir_as_message(weir_value value, const ProtobufCMessageDescriptor *type)
{
    if (WEIR_LIKELY(is_of_type(value, type)))
        return value.as.object;
    weir_fail_type(value, type->name);
    return weir_message_default(type);
}

/* protobuf-c's own generator makes no default instance, so one is made at the first need. */
static const ProtobufCMessage *plain_default(const ProtobufCMessageDescriptor *type)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct made {
        struct made *next;
        ProtobufCMessage message; /* and the rest of its struct */
    } * all;

    pthread_mutex_lock(&lock);
    struct made *made = all;
    while (made && made->message.descriptor != type)
        made = made->next;
    if (!made) {
        made = weir_alloc(sizeof *made + type->sizeof_message);
        protobuf_c_message_init(type, &made->message);
        made->next = all;
        all = made;
    }
    pthread_mutex_unlock(&lock);
    return &made->message;
}

const ProtobufCMessage *weir_message_default(const ProtobufCMessageDescriptor *type)
{
    const ProtobufCMessage *defaults = weir_traits_of(type)->defaults;
    return defaults ? defaults : plain_default(type);
}

void weir_literal_lacks_case(const char *type, const char *case_member)
{
    weir_fail(WEIR_INTERNAL, "a literal of %s sets a member of a oneof, but not .%s", type,
              case_member);
}
