"""Classifiers of materials, and models of a numeric property.

lessons      from a user's files to what a model learns from
methods      each classifier, built from `learners` or, for the papers' own, from `papers`
validation   scores on held-out objects, and `compare`
properties   melt flow rate and other numbers
labelling    labels for a capture that has none
"""
