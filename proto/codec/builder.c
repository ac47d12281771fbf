#include "codec/builder.h"

#include "message/text.h"

void weir_builder_exhausted(weir_builder *builder)
{
    weir_fault_set(builder->fault, WEIR_RESOURCE_EXHAUSTED,
                   "the message would take too much memory for its size");
}

/* An array's capacity is in the word before it. Arrays double, so that appending stays linear
 * however the elements are spread over the input. */
void *weir_builder_extend(weir_builder *builder, void **array, size_t count, size_t more,
                          size_t element_size)
{
    if (count == 0 || count + more > ((size_t *)*array)[-1]) {
        size_t capacity = count + (more > count ? more : count);
        size_t *block = weir_builder_take(builder, sizeof *block + capacity * element_size);
        if (!block)
            return NULL;
        block[0] = capacity;
        if (count > 0)
            memcpy(block + 1, *array, count * element_size);
        *array = block + 1;
    }
    return (char *)*array + count * element_size;
}

bool weir_builder_string(weir_builder *builder, void *element, const char *text, size_t size)
{
    const char *reason = weir_text_fault(text, size);
    if (reason)
        return weir_builder_refuse(builder, "%s", reason);
    char *copy = weir_builder_take(builder, size + 1);
    if (!copy)
        return false;
    memcpy(copy, text, size);
    copy[size] = '\0';
    *(void **)element = copy;
    return true;
}

bool *weir_builder_checklist(weir_builder *builder, const ProtobufCMessageDescriptor *type)
{
    bool *seen = weir_builder_take(builder, type->n_fields + 1);
    if (seen)
        memset(seen, 0, type->n_fields);
    return seen;
}

bool weir_builder_check_required(weir_builder *builder, const ProtobufCMessageDescriptor *type,
                                 const bool *seen)
{
    for (unsigned i = 0; i < type->n_fields; i++) {
        if (type->fields[i].label == PROTOBUF_C_LABEL_REQUIRED && !seen[i]) {
            weir_builder_refuse(builder, "the required field is missing");
            return weir_fault_in_field(builder->fault, &type->fields[i], 0);
        }
    }
    return true;
}
