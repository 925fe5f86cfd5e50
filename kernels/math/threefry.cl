/* Counter-based random numbers. */

#define MIX(bits) (a += b, b = rotate(b, (vuint)bits) ^ a)

/* Threefry-2x32 (Salmon et al., 2011), with the 13 rounds at which it passes BigCrush. */
INLINE vuint threefry(vuint a, vuint b, uint key0, uint key1, vuint *second)
{
    uint key2 = key0 ^ key1 ^ 0x1bd11bdau;
    a += key0, b += key1;
    MIX(13), MIX(15), MIX(26), MIX(6);
    a += key1, b += key2 + 1;
    MIX(17), MIX(29), MIX(16), MIX(24);
    a += key2, b += key0 + 2;
    MIX(13), MIX(15), MIX(26), MIX(6);
    a += key0, b += key1 + 3;
    MIX(17);
    *second = b;
    return a;
}
