// Elementary functions from correctly rounded operations alone; libm's last bits differ between systems.
#pragma once

// For |x| < 700.
double mbs_exp(double x);

// For finite x > 0.
double mbs_log(double x);

// The absolute error is about 1e-16 (1 + |x|).
double mbs_sin(double x);
double mbs_cos(double x);

// The angle of (x, y), in [-pi, pi]; 0 at the origin.
double mbs_atan2(double y, double x);
