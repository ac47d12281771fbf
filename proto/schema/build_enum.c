#include <stdlib.h>

#include "schema/loader.h"

/* A value, and its place in the declaration, which decides between aliases. */
struct declared {
    const Weir__Descriptor__EnumValue *value;
    size_t position;
};

static int by_number(const void *left, const void *right)
{
    const struct declared *first = left;
    const struct declared *second = right;
    if (first->value->number != second->value->number)
        return first->value->number < second->value->number ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const ProtobufCEnumValueIndex *)left)->name,
                  ((const ProtobufCEnumValueIndex *)right)->name);
}

weir_error *weir_build_enum(weir_schema *schema, weir_symbol *symbol)
{
    const Weir__Descriptor__Enum *source = symbol->source.enumeration;
    size_t count = source->n_values;
    struct declared *declared = weir_schema_take(schema, count, sizeof *declared);
    for (size_t i = 0; i < count; i++) {
        weir_error *error = weir_schema_check_name(source->values[i]->name);
        if (error)
            return error;
        declared[i] = (struct declared){source->values[i], i};
    }
    qsort(declared, count, sizeof *declared, by_number);

    ProtobufCEnumValue *values = weir_schema_take(schema, count, sizeof *values);
    ProtobufCEnumValueIndex *names = weir_schema_take(schema, count, sizeof *names);
    unsigned distinct = 0;
    for (size_t i = 0; i < count; i++) {
        const Weir__Descriptor__EnumValue *value = declared[i].value;
        if (distinct == 0 || values[distinct - 1].value != value->number)
            values[distinct++] = (ProtobufCEnumValue){value->name, value->name, value->number};
        names[i] = (ProtobufCEnumValueIndex){value->name, distinct - 1};
    }
    qsort(names, count, sizeof *names, by_name);

    ProtobufCEnumDescriptor *built = &symbol->built.enumeration;
    *built = (ProtobufCEnumDescriptor){
        .magic = PROTOBUF_C__ENUM_DESCRIPTOR_MAGIC,
        .name = symbol->name,
        .short_name = source->name,
        .c_name = source->name,
        .package_name = symbol->file->package,
        .n_values = distinct,
        .values = values,
        .n_value_names = (unsigned)count,
        .values_by_name = names,
    };
    if (distinct == 0)
        return weir_schema_refuse("the enum has no values");
    built->value_ranges = weir_schema_ranges(schema, &values->value, sizeof *values, distinct,
                                             &built->n_value_ranges);
    return NULL;
}
