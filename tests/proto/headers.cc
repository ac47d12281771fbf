// Generated headers compile as C++.
#include "awkward.weir.h"
#include "legacy.weir.h"
#include "modern.weir.h"

int main()
{
    Modern__Tree tree = MODERN__TREE__INIT;
    Record record = RECORD__INIT;
    return weir_value_equal(weir_message(&tree), weir_message(&record));
}
