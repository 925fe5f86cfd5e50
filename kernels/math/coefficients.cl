/* Written by scripts/derive_coefficients.py. */

#if REAL_BITS == 32

#define SCREE_PI_HIGH 0x1.921fb4p+1f
#define SCREE_PI_MIDDLE 0x1.4442dp-23f
#define SCREE_PI_LOW 0x1.846988p-47f
#define SCREE_LN2_HIGH 0x1.62e4p-1f
#define SCREE_LN2_LOW 0x1.7f7d1cp-20f
#define SCREE_LN2 0x1.62e43p-1f
#define SCREE_INVERSE_LN2 0x1.715476p+0f
#define SCREE_INVERSE_PI 0x1.45f306p-2f

/* sin(2 pi r) = t P(t), t = r (1 - 2r), 0 <= r <= 1/2; relative error 2.8e-07 */
INLINE vreal scree_sin_turns_series(vreal t)
{
    vreal p = FMA(0x1.bc82cp+1f, t, 0x1.1d0d9ap+3f);
    p = FMA(p, t, 0x1.922312p+3f);
    return FMA(p, t, 0x1.921faep+2f);
}

/* cos(2 pi (1/4 - r)) = r P(t), t = r^2, |r| <= 1/4; relative error 2.8e-08 */
INLINE vreal scree_cos_turns_series(vreal t)
{
    vreal p = FMA(0x1.44fa8p+5f, t, -0x1.32cd54p+6f);
    p = FMA(p, t, 0x1.466e58p+6f);
    p = FMA(p, t, -0x1.4abbecp+5f);
    return FMA(p, t, 0x1.921fb6p+2f);
}

/* sin(r) = r (1 + t P(t)), t = r^2, |r| <= pi/4; relative error 4.4e-09 */
INLINE vreal scree_sin_series(vreal t)
{
    vreal p = FMA(-0x1.9913c2p-13f, t, 0x1.1106b6p-7f);
    return FMA(p, t, -0x1.555544p-3f);
}

/* cos(r) = 1 + t P(t), t = r^2, |r| <= pi/4; relative error 4.4e-08 */
INLINE vreal scree_cos_series(vreal t)
{
    vreal p = FMA(-0x1.640948p-10f, t, 0x1.553cep-5f);
    return FMA(p, t, -0x1.ffffaap-2f);
}

/* exp(t) = 1 + t P(t), |t| <= log(2)/2; relative error 9.2e-08 */
INLINE vreal scree_exp_series(vreal t)
{
    vreal p = FMA(0x1.0fa258p-7f, t, 0x1.573acap-5f);
    p = FMA(p, t, 0x1.555a7cp-3f);
    p = FMA(p, t, 0x1.fffdc4p-2f);
    return FMA(p, t, 0x1.fffff6p-1f);
}

/* exp(t) - 1 = t + t^2 P(t), |t| <= log(2)/2; relative error 1.4e-08 */
INLINE vreal scree_expm1_series(vreal t)
{
    vreal p = FMA(0x1.6b9c54p-10f, t, 0x1.122542p-7f);
    p = FMA(p, t, 0x1.5556f2p-5f);
    p = FMA(p, t, 0x1.5554b4p-3f);
    return FMA(p, t, 0x1.fffffep-2f);
}

/* log(1 + t) = t + t^2 P(t); relative error 2.8e-08 */
INLINE vreal scree_log_series(vreal t)
{
    vreal p = FMA(0x1.bbc918p-5f, t, -0x1.ee6342p-4f);
    p = FMA(p, t, 0x1.32da4ep-3f);
    p = FMA(p, t, -0x1.58843p-3f);
    p = FMA(p, t, 0x1.99219p-3f);
    p = FMA(p, t, -0x1.ffdde4p-3f);
    p = FMA(p, t, 0x1.5555e6p-2f);
    return FMA(p, t, -0x1.000014p-1f);
}

#else

#define SCREE_PI_HIGH 0x1.921fb54442d18p+1
#define SCREE_PI_MIDDLE 0x1.1a62633145c06p-53
#define SCREE_PI_LOW 0x1.c1cd129024e08p-106
#define SCREE_LN2_HIGH 0x1.62e42fefa38p-1
#define SCREE_LN2_LOW 0x1.ef35793c7673p-45
#define SCREE_LN2 0x1.62e42fefa39efp-1
#define SCREE_INVERSE_LN2 0x1.71547652b82fep+0
#define SCREE_INVERSE_PI 0x1.45f306dc9c883p-2

/* sin(2 pi r) = t P(t), t = r (1 - 2r), 0 <= r <= 1/2; relative error 3.9e-17 */
INLINE vreal scree_sin_turns_series(vreal t)
{
    vreal p = FMA(0x1.162f00902b74p-10, t, 0x1.93cc852cee723p-7);
    p = FMA(p, t, 0x1.cbc11cc87dcf8p-4);
    p = FMA(p, t, 0x1.7996a23bd38ddp-1);
    p = FMA(p, t, 0x1.a37b4076ee504p+1);
    p = FMA(p, t, 0x1.1d8f9b8796ceep+3);
    p = FMA(p, t, 0x1.921fb54442d99p+3);
    return FMA(p, t, 0x1.921fb54442d18p+2);
}

/* cos(2 pi (1/4 - r)) = r P(t), t = r^2, |r| <= 1/4; relative error 3.9e-17 */
INLINE vreal scree_cos_turns_series(vreal t)
{
    vreal p = FMA(0x1.361e7b5d2008p-4, t, -0x1.6c2e66bffaa41p-1);
    p = FMA(p, t, 0x1.e8dd6b6484259p+1);
    p = FMA(p, t, -0x1.e307017ad6989p+3);
    p = FMA(p, t, 0x1.507833f158367p+5);
    p = FMA(p, t, -0x1.32d2cce4ef879p+6);
    p = FMA(p, t, 0x1.466bc677581cap+6);
    p = FMA(p, t, -0x1.4abbce625be11p+5);
    return FMA(p, t, 0x1.921fb54442d18p+2);
}

/* sin(r) = r (1 + t P(t)), t = r^2, |r| <= pi/4; relative error 3.8e-18 */
INLINE vreal scree_sin_series(vreal t)
{
    vreal p = FMA(0x1.5d8d595a0390ap-33, t, -0x1.ae5e51b27ee79p-26);
    p = FMA(p, t, 0x1.71de355be043bp-19);
    p = FMA(p, t, -0x1.a01a019bef1fdp-13);
    p = FMA(p, t, 0x1.111111110f74dp-7);
    return FMA(p, t, -0x1.5555555555548p-3);
}

/* cos(r) = 1 + t P(t), t = r^2, |r| <= pi/4; relative error 6.2e-17 */
INLINE vreal scree_cos_series(vreal t)
{
    vreal p = FMA(0x1.1b8aa9eb3711fp-29, t, -0x1.27df42f73bb74p-22);
    p = FMA(p, t, 0x1.a019f8155687fp-16);
    p = FMA(p, t, -0x1.6c16c16402dfcp-10);
    p = FMA(p, t, 0x1.555555554f03ep-5);
    return FMA(p, t, -0x1.fffffffffff96p-2);
}

/* exp(t) = 1 + t P(t), |t| <= log(2)/2; relative error 3.7e-18 */
INLINE vreal scree_exp_series(vreal t)
{
    vreal p = FMA(0x1.ad9fc451d74fdp-26, t, 0x1.28ade783df02dp-22);
    p = FMA(p, t, 0x1.71df0fa3dde77p-19);
    p = FMA(p, t, 0x1.a01999794d2dbp-16);
    p = FMA(p, t, 0x1.a01a0134dc967p-13);
    p = FMA(p, t, 0x1.6c16c1846c9cep-10);
    p = FMA(p, t, 0x1.1111111125921p-7);
    p = FMA(p, t, 0x1.55555555506e6p-5);
    p = FMA(p, t, 0x1.5555555555504p-3);
    p = FMA(p, t, 0x1.000000000000ap-1);
    return FMA(p, t, 0x1p+0);
}

/* exp(t) - 1 = t + t^2 P(t), |t| <= log(2)/2; relative error 1.9e-17 */
INLINE vreal scree_expm1_series(vreal t)
{
    vreal p = FMA(0x1.ae8d1f17ccd41p-26, t, 0x1.28a1d5327369fp-22);
    p = FMA(p, t, 0x1.71de6f7faba56p-19);
    p = FMA(p, t, 0x1.a019a76b2a4a9p-16);
    p = FMA(p, t, 0x1.a01a01822a0efp-13);
    p = FMA(p, t, 0x1.6c16c17ee9121p-10);
    p = FMA(p, t, 0x1.1111111115fe8p-7);
    p = FMA(p, t, 0x1.5555555552202p-5);
    p = FMA(p, t, 0x1.5555555555549p-3);
    return FMA(p, t, 0x1.0000000000005p-1);
}

/* 2 atanh(s) = s (2 + t P(t)), t = s^2; relative error 1.5e-17 */
INLINE vreal scree_log_series(vreal t)
{
    vreal p = FMA(0x1.3ab8d1e204612p-3, t, 0x1.385391020f42ep-3);
    p = FMA(p, t, 0x1.7474d8d482061p-3);
    p = FMA(p, t, 0x1.c71c01a6b63bap-3);
    p = FMA(p, t, 0x1.249249b1b1f6fp-2);
    p = FMA(p, t, 0x1.99999998f1715p-2);
    return FMA(p, t, 0x1.5555555555773p-1);
}

#endif
