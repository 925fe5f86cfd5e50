#include "support/encoding.h"

/* Without a mark, UTF-16 shows as a zero byte beside the first character. */
enum encoding detect_encoding(const uint8_t *bytes, size_t length)
{
    if (length < 2)
        return UTF8;
    if (bytes[0] == 0xFF && bytes[1] == 0xFE)
        return UTF16_LITTLE;
    if (bytes[0] == 0xFE && bytes[1] == 0xFF)
        return UTF16_BIG;
    if (length % 2 != 0 || (bytes[0] == 0) == (bytes[1] == 0))
        return UTF8;
    size_t high = bytes[0] == 0 ? 0 : 1;
    size_t zeros = 0;
    for (size_t k = high; k < length; k += 2)
        zeros += bytes[k] == 0;
    if (zeros * 4 <= length)
        return UTF8;
    return high ? UTF16_LITTLE : UTF16_BIG;
}
