/* Tells UTF-16 from text whose ASCII characters take one byte each. */
#ifndef SCREE_SUPPORT_ENCODING_H
#define SCREE_SUPPORT_ENCODING_H

#include <stddef.h>
#include <stdint.h>

enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG };

enum encoding detect_encoding(const uint8_t *bytes, size_t length);

#endif
