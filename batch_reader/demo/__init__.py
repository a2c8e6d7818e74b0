"""A stand-in for DeerFlow and a model-written research batch, to try the product on."""
