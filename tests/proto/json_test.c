#include "messages.h"

struct example {
    const char *given;
    const char *expected; /* NULL if it comes back as given */
};

/* Written with ' for ". */
static char *requote(const char *json)
{
    char *copy = text("%s", json);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

static const struct example accepted[] = {
    {"{'scalars':{'anInt64':'-9223372036854775808','aUint64':'18446744073709551615'}}"},
    {"{'scalars':{'a_uint64':18446744073709551615}}",
     "{'scalars':{'aUint64':'18446744073709551615'}}"},
    {"{'lists':{'int32s':['1',1e2,2.50e1,-0,100e-2,0e99]}}",
     "{'lists':{'int32s':[1,100,25,0,1,0]}}"},
    {"{'lists':{'doubles':[0.1,5e-324,1.7976931348623157e+308,1e+21,0.000001,1e-7,-0.0,1e+23]}}"},
    {"{'lists':{'doubles':[5.684341886080802e-14,0.30000000000000004,9007199254740992]}}"},
    {"{'lists':{'floats':[0.1,3.4028235e+38,1e-45,16777216,'NaN','-Infinity']}}"},
    {"{'lists':{'blobs':['-_8','+/8=','']}}", "{'lists':{'blobs':['+/8=','+/8=','']}}"},
    {"{'lists':{'colours':['CRIMSON',5,'-2',9]}}",
     "{'lists':{'colours':['RED','BLUE','INFRARED',9]}}"},
    {"{'note':'\\ud83d\\ude00\\u00E9\\/\\u0001\\n'}", "{'note':'😀é/\\u0001\\n'}"},
    {"{'weight':0,'note':'','number':'0'}"},
    {"{'left':null,'children':null,'word':null,'number':1}", "{'number':'1'}"},
    {"\xef\xbb\xbf{\r\n\t'weight' : 1\r\n}\r\n", "{'weight':1}"},
    {"", "{}"},
    {"{'maps':{'names':{'-1':'a','2':'b'},'blobs':{'true':'AA=='}}}"},
    {"{'known':{'time':'2024-02-29T23:30:00.12-01:00'}}",
     "{'known':{'time':'2024-03-01T00:30:00.120Z'}}"},
    {"{'known':{'time':'0001-01-01T00:00:00Z','duration':'-0.000001s','mask':'aB.c,d'}}"},
    {"{'known':{'object':{'a':[1,null,{'b':true}]},'value':null,'empty':{},'wrappedInt':'0'}}"},
    {"{'known':{'any':{'units':'3','@type':'x/kinds.common.Money'}}}",
     "{'known':{'any':{'@type':'x/kinds.common.Money','units':'3'}}}"},
    {"{'known':{'any':{'@type':'x/google.protobuf.Duration','value':'1s'}}}"},
};

TEST(json_is_read_in_every_spelling_and_written_in_one)
{
    for (const struct example *example = accepted; example < accepted + WEIR_COUNT(accepted);
         example++)
        ck_assert_str_eq(from_json(modern__tree, requote(example->given)),
                         requote(example->expected ? example->expected : example->given));
}

static const struct example refused[] = {
    {"{'children':[{},{'label':{'txt':1}}]}",
     "children[1].label.txt: modern.Tree.Label has no such field; it has text"},
    {"{'maps':{'rows':{'7':{'aBool':1}}}}", "maps.rows['7'].aBool: expected true or false"},
    {"{'weight':2147483648}", "weight: 2147483648 is not a whole number in the range of int32"},
    {"{'weight':1.5}", "not a whole number"},
    {"{'weight':1e99999999999999999999}", "not a whole number"},
    {"{'weight':01}", "expected a number"},
    {"{'weight':' 1'}", "' 1' is not a number"},
    {"{'scalars':{'aUint64':'18446744073709551616'}}", "range of uint64"},
    {"{'scalars':{'aUint32':-1}}", "range of uint32"},
    {"{'scalars':{'aFloat':1e39}}", "too large for a float"},
    {"{'scalars':{'aDouble':1e400}}", "too large for a double"},
    {"{'scalars':{'colour':'PINK'}}", "'PINK' is not a value of modern.Colour"},
    {"{'blob':'A'}", "blob: the text is not base64"},
    {"{'blob':'AA*A'}", "not base64"},
    {"{'note':'\\ud83d'}", "surrogate"},
    {"{'note':'\\u0000'}", "holds a NUL"},
    {"{'note':'\xff'}", "not UTF-8"},
    {"{'note':'a\nb'}", "needs an escape"},
    {"{'note':'a\\", "no closing quote"},
    {"{'weight':1,'weight':2}", "weight: the field is given twice"},
    {"{'word':'a','number':1}", "number: it shares a oneof with word"},
    {"{'maps':{'names':{'1':'a','1.0':'b'}}}", "maps.names: a key is given twice"},
    {"{'children':[null]}", "children[0]: expected an object, but found `null]}`"},
    {"{\n  'weight': 1,\n}", "expected a name in double quotes, but found `}` (line 3, column 1)"},
    {"{'weight':1", "but the JSON ends"},
    {"{} {}", "expected nothing more"},
    {"\xff\xfe{", "UTF-16"},
    {"{'known':{'time':'2023-02-29T00:00:00Z'}}", "known.time: '2023-02-29T00:00:00Z' is not"},
    {"{'known':{'time':'2024-01-01T00:00:00'}}", "is not a time"},
    {"{'known':{'duration':'315576000001s'}}", "is not a duration"},
    {"{'known':{'mask':'a_b'}}", "lowerCamelCase"},
    {"{'known':{'any':{'units':1}}}", "needs '@type'"},
    {"{'known':{'any':{'@type':'x/no.Such'}}}", "'x/no.Such' is not known"},
};

TEST(bad_json_is_refused_with_its_path_and_cause)
{
    for (const struct example *example = refused; example < refused + WEIR_COUNT(refused);
         example++) {
        char *outcome = from_json(modern__tree, requote(example->given));
        assert_contains(outcome, "invalid_argument: cannot decode modern.Tree: ");
        assert_contains(outcome, requote(example->expected));
    }
}

TEST(deep_json_is_refused)
{
    char *allowed = text("%s{}%s", repeated("{\"left\":", 100), repeated("}", 100));
    ck_assert_str_eq(from_json(modern__tree, allowed), allowed);
    assert_contains(from_json(modern__tree, text("{\"left\":%s}", allowed)), "100 levels");

    char *arrays = repeated("[", 100000);
    assert_contains(from_json(modern__known, text("{\"value\":%s", arrays)), "100 levels");
    assert_contains(from_json(modern__known, text("{\"any\":{\"x\":%s", arrays)), "100 levels");

    char *anys = text("%s{}%s", repeated("{\"@type\":\"x/google.protobuf.Any\",\"value\":", 17),
                      repeated("}", 17));
    assert_contains(from_json(google__protobuf__any, anys), "Any nests more than 16 levels");
}

TEST(a_required_field_cannot_be_null)
{
    assert_contains(from_json(record, "{\"id\":null}"), "id: the required field is missing");
}

TEST(what_json_cannot_express_is_an_error_with_its_path)
{
    const Modern__Known *known = &MODERN_KNOWN(.time = &GOOGLE_PROTOBUF_TIMESTAMP(.nanos = -1));
    assert_contains(json_of(weir_message(&MODERN_TREE(.known = known))), "known.time: a Timestamp");
    assert_contains(json_of(weir_message(&MODERN_TREE(.note = "\xc0"))),
                    "note: the text is not UTF-8");
}
