#include "service.h"

int main(int argc, char **argv)
{
    return weir_serve(argc, argv, &service);
}
