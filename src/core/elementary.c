#include "core/elementary.h"

#include <math.h>

constexpr double LN2 = 0.6931471805599453;

double mbs_exp(double x) {
    const double exponent = floor(x / LN2 + 0.5);
    const double remainder = x - exponent * LN2;
    double sum = 1;
    for (int term = 14; term > 0; term--) {
        sum = 1 + sum * remainder / term;
    }
    return ldexp(sum, (int)exponent);
}

double mbs_log(double x) {
    int exponent = 0;
    double mantissa = frexp(x, &exponent);
    if (mantissa < 0.7071067811865476) {
        mantissa *= 2;
        exponent--;
    }
    // ln m = 2 atanh((m - 1) / (m + 1))
    const double z = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int power = 21; power > 0; power -= 2) {
        sum = sum * z * z + 1.0 / power;
    }
    return exponent * LN2 + 2 * z * sum;
}

double mbs_sin(double x) {
    const double half_turns = floor(x / M_PI + 0.5);
    const double remainder = x - half_turns * M_PI;
    double sum = 1;
    for (int term = 22; term > 0; term -= 2) {
        sum = 1 - sum * remainder * remainder * (1.0 / (term * (term + 1)));
    }
    return half_turns == 2 * floor(half_turns / 2) ? remainder * sum : -remainder * sum;
}

double mbs_cos(double x) {
    return x == 0 ? 1 : mbs_sin(x + M_PI_2);
}

double mbs_atan2(double y, double x) {
    if (x == 0 && y == 0) {
        return 0;
    }
    const bool is_steep = fabs(y) > fabs(x);
    double z = fabs(is_steep ? x / y : y / x);
    // atan z = 2 atan(z / (1 + sqrt(1 + z^2))), applied twice
    z /= 1 + sqrt(1 + z * z);
    z /= 1 + sqrt(1 + z * z);
    double sum = 0;
    for (int power = 23; power > 0; power -= 2) {
        sum = 1.0 / power - sum * z * z;
    }
    double angle = is_steep ? M_PI_2 - 4 * z * sum : 4 * z * sum;
    angle = x < 0 ? M_PI - angle : angle;
    return y < 0 ? -angle : angle;
}
