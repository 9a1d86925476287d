// Times an experiment's report, and the panels that the window draws, on one thread.
//
//   figures DIRECTORY SETUP [KEY VALUE]...
#include "bench.h"

#include "core/parallel.h"
#include "mbsoup/setup_file.h"
#include "report/experiment.h"
#include "report/soup_figures.h"

#include <time.h>

static double get_elapsed_ms(clock_t start) {
    return 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

static double time_panel(const mbs_experiment *experiment, bool matrix, double scale) {
    constexpr int REPEAT_COUNT = 50;
    constexpr size_t MAX_FRAMES = 256;
    const mbs_viewport viewport = {0, 0, 280 * scale, 220 * scale, scale, MBS_THEME_DARK};
    const mbs_blanket *blanket = &experiment->blanket;
    const size_t frame_count = MIN(mbs_history_get_count(experiment->history), MAX_FRAMES);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)viewport.width, (int)viewport.height);
    cairo_t *cr = cairo_create(image);
    const clock_t start = clock();
    for (int i = 0; i < REPEAT_COUNT; i++) {
        mbs_figure *figure = mbs_figure_new(&(mbs_figure_spec){});
        if (matrix) {
            mbs_add_adjacency_panel(figure, "Adjacency matrix", &blanket->graph, &blanket->partition);
        } else {
            mbs_add_traces_panel(
                figure, &(mbs_traces_spec){
                            "Chemistry", experiment->history, 0, frame_count, &blanket->partition, {2, 2, 2, 2}});
        }
        mbs_figure_draw(figure, cr, &viewport);
        mbs_figure_free(figure);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    return get_elapsed_ms(start) / REPEAT_COUNT;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc % 2 == 0) {
        fputs("usage: figures DIRECTORY SETUP [KEY VALUE]...\n", stderr);
        return EXIT_FAILURE;
    }
    mbs_set_thread_count(1);
    mbs_setup setup;
    require(mbs_setup_load(argv[2], &setup, &bench_error));
    for (int i = 3; i < argc; i += 2) {
        require(mbs_params_set(mbs_setup_params, &setup, argv[i], argv[i + 1], &bench_error));
    }
    mbs_experiment *experiment = nullptr;
    require(mbs_experiment_create(&setup, 1, &experiment, &bench_error));
    require(mbs_experiment_run(experiment, nullptr, &bench_error));
    const clock_t start = clock();
    require(mbs_experiment_report_write(experiment, argv[1], &bench_error));
    printf("report, with every figure's files: %.0f ms\n", get_elapsed_ms(start));
    for (int scale = 1; scale <= 3; scale += 2) {
        printf("panel of %d by %d pixels: matrix %.2f ms, eight traces %.2f ms\n", 280 * scale, 220 * scale,
               time_panel(experiment, true, scale), time_panel(experiment, false, scale));
    }
    mbs_experiment_destroy(experiment);
    return EXIT_SUCCESS;
}
