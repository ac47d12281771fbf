#include "codec/builder.h"

void weir_builder_exhausted(weir_builder *builder)
{
    weir_fault_set(builder->fault, WEIR_RESOURCE_EXHAUSTED,
                   "the message would take too much memory for its size");
}

/* Arrays double, so that appending stays linear however the elements are spread over the input. */
bool weir_builder_grow(weir_builder *builder, void **array, size_t count, size_t more,
                       size_t element_size)
{
    size_t capacity = count + (more > count + 1 ? more : count + 2);
    size_t *block = weir_builder_take(builder, sizeof *block + capacity * element_size);
    if (!block)
        return false;
    block[0] = capacity;
    weir_copy_bytes(block + 1, *array, count * element_size);
    *array = block + 1;
    return true;
}

bool weir_builder_check_text(weir_builder *builder, const char *text, size_t size)
{
    const char *reason = weir_text_fault(text, size);
    return !reason || weir_builder_refuse(builder, "%s", reason);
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
