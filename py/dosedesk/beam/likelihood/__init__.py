"""The likelihood fit: scans against a library's forward model, with the errors of both.

`estimator` runs the stages in this order, and each takes only what those before it made:

1. `scan_matching` pairs each scan with a curve of the library: an `observation` of a `problem`.
2. `scan_system` gives each scan its errors, and `linearisation` integrates them out.
3. `solver` iterates that, and samples the posterior.
4. `assessment` finds the outliers and decides the verdict.
5. `parameter_summary` and `fitted_curves` fill the result.
"""
