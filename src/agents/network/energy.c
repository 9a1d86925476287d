// The neural cost and the variational free energy, computed independently. They are equal.
#include "agents/network/work.h"
#include "numerics/vectors.h"

// The integral of the leak, which is the inverse of the logistic function.
static double integrate_leak(double rate) {
    return -mbs_compute_entropy((const double[]){rate, 1 - rate}, 2);
}

// The drive term, from the weights and thresholds that the step uses, plus a term that depends only
// on the synapses. The latter affects plasticity but not the rates.
static double compute_synaptic_cost(const mbs_connection *connection, const float *pre_rates, const float *rates) {
    double cost = 0;
    for (size_t k = 0; k < connection->post_count; k++) {
        double drive = connection->threshold[k];
        for (size_t j = 0; j < connection->pre_count; j++) {
            const size_t i = k * connection->pre_count + j;
            const double baseline = connection->probability[UNIT_OFF][i];
            drive += (double)connection->weight[i] * pre_rates[j];
            cost -= log(baseline / (1 - baseline)) * pre_rates[j] + log(1 - baseline);
        }
        cost -= rates[k] * drive;
    }
    return cost;
}

double mbs_network_cost(const mbs_network *network, double risk) {
    const mbs_network_work *work = network->work;
    double cost = compute_synaptic_cost(&work->sensory, work->input, work->state) +
                  compute_synaptic_cost(&work->recurrent, work->previous, work->state) +
                  (1 - 2 * risk) * compute_synaptic_cost(&work->policy, work->previous, work->output);
    for (size_t k = 0; k < network->states; k++) {
        cost += integrate_leak(work->state[k]) + log(2);
    }
    for (size_t k = 0; k < network->decisions; k++) {
        const double rate = work->output[k];
        cost += integrate_leak(rate) - rate * work->prior_threshold[k] - log(1 - work->decision_prior[k]);
    }
    return cost;
}

// The expected log likelihood of the presynaptic rates under the postsynaptic posterior.
static double compute_accuracy(const mbs_connection *connection, const float *pre_rates, const float *posteriors) {
    double sum = 0;
    for (int value = 0; value < UNIT_VALUES; value++) {
        for (size_t k = 0; k < connection->post_count; k++) {
            const double posterior = value == UNIT_ON ? posteriors[k] : 1 - (double)posteriors[k];
            const double *probability = connection->probability[value] + k * connection->pre_count;
            for (size_t j = 0; j < connection->pre_count; j++) {
                const double on = pre_rates[j];
                sum += posterior * (on * log(probability[j]) + (1 - on) * log(1 - probability[j]));
            }
        }
    }
    return sum;
}

// The Kullback-Leibler divergence of a Bernoulli posterior from its prior.
static double compute_complexity(double posterior, double prior) {
    return posterior * (mbs_compute_log_probability(posterior) - log(prior)) +
           (1 - posterior) * (mbs_compute_log_probability(1 - posterior) - log(1 - prior));
}

double mbs_network_free_energy(const mbs_network *network, double risk) {
    const mbs_network_work *work = network->work;
    double energy = -compute_accuracy(&work->sensory, work->input, work->state) -
                    compute_accuracy(&work->recurrent, work->previous, work->state) -
                    (1 - 2 * risk) * compute_accuracy(&work->policy, work->previous, work->output);
    for (size_t k = 0; k < network->states; k++) {
        energy += compute_complexity(work->state[k], 0.5);
    }
    for (size_t k = 0; k < network->decisions; k++) {
        energy += compute_complexity(work->output[k], work->decision_prior[k]);
    }
    return energy;
}
