/// The whole API. docs/library.md has an overview and the conventions.
#pragma once

#include "mbsoup/agent.h"
#include "mbsoup/blanket.h"
#include "mbsoup/core.h"
#include "mbsoup/data_file.h"
#include "mbsoup/decode.h"
#include "mbsoup/discover.h"
#include "mbsoup/experiment.h"
#include "mbsoup/gaussian.h"
#include "mbsoup/lesion.h"
#include "mbsoup/run_file.h"
#include "mbsoup/setup_file.h"
#include "mbsoup/soup.h"
#include "mbsoup/sweep.h"
