#include "scree/scree.h"

const char *scree_version(void)
{
    return SCREE_VERSION;
}
