#include <stdio.h>
#include <stdlib.h>
#define TUNE(name, usual) __extension__({ static double v; static int k_; if (!k_) { k_ = 1; v = getenv("T_" name) ? atof(getenv("T_" name)) : (usual); } v; })
