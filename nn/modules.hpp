// Everything for writing and training a network as in PyTorch: see docs/own-network.md and docs/pytorch.md.
#pragma once

#include <snug/autograd/arithmetic.hpp>
#include <snug/autograd/indexing.hpp>
#include <snug/autograd/losses.hpp>
#include <snug/autograd/print.hpp>
#include <snug/autograd/selection.hpp>
#include <snug/autograd/softmax.hpp>
#include <snug/nn/evaluation.hpp>
#include <snug/nn/modules/data_loader.hpp>
#include <snug/nn/modules/layers.hpp>
#include <snug/nn/modules/recurrent.hpp>
#include <snug/nn/modules/to_model.hpp>
#include <snug/nn/optimiser.hpp>
#include <snug/nn/schedule.hpp>
