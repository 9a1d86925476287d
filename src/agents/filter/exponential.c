// With w = 1 / (1 - z / p), exp(z) = w sum_k L_k(p) (1 - w)^k, in Laguerre polynomials L. Cut after
// eight terms, at the fourth root p of L_8, this is Norsett's approximation: of order eight, and
// L-stable, so no mode is too fast for it. Its one pole needs one factorisation, where
// scaling and squaring would need some twenty matrix products.
#include "agents/filter/exponential.h"

#include "numerics/vectors.h"

constexpr int TERMS = 8;

void mbs_exponential_apply(size_t size, double *z, mbs_resolvent resolvent, void *context, double *scratch) {
    const double pole = 1 / (MBS_EXPONENTIAL_SUBSTEPS * MBS_EXPONENTIAL_SHIFT);
    double laguerre[TERMS] = {1, 1 - pole};
    for (int k = 1; k + 1 < TERMS; k++) {
        laguerre[k + 1] = ((2 * k + 1 - pole) * laguerre[k] - k * laguerre[k - 1]) / (k + 1);
    }
    double *term = scratch;
    double *resolved = scratch + size;
    for (int substep = 0; substep < MBS_EXPONENTIAL_SUBSTEPS; substep++) {
        resolvent(context, z);
        mbs_vector_copy(term, z, size);
        for (int k = 1; k < TERMS; k++) {
            mbs_vector_copy(resolved, term, size);
            resolvent(context, resolved);
            mbs_vector_add_scaled(term, -1, resolved, size);
            mbs_vector_add_scaled(z, laguerre[k], term, size);
        }
    }
}
