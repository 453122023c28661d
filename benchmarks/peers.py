"""What a learner would use instead: the usual vectorised NumPy port, JAX and scikit-learn."""

import warnings

import numpy as np
from scipy.optimize import minimize


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def with_ones(A):
    return np.hstack([np.ones((len(A), 1)), A])


def cost(params, n, hidden, K, X, y, lambda_):
    m, cut = len(X), hidden * (n + 1)
    Theta1 = params[:cut].reshape(hidden, n + 1, order="F")
    Theta2 = params[cut:].reshape(K, hidden + 1, order="F")
    a1 = with_ones(X)
    z2 = a1 @ Theta1.T
    a2 = with_ones(sigmoid(z2))
    H, Y = sigmoid(a2 @ Theta2.T), np.eye(K)[y - 1]
    J = -np.sum(Y * np.log(H) + (1 - Y) * np.log(1 - H)) / m
    J += lambda_ / (2 * m) * (np.sum(Theta1[:, 1:] ** 2) + np.sum(Theta2[:, 1:] ** 2))
    delta3 = H - Y
    delta2 = (delta3 @ Theta2[:, 1:]) * sigmoid(z2) * (1 - sigmoid(z2))
    grad1, grad2 = delta2.T @ a1 / m, delta3.T @ a2 / m
    grad1[:, 1:] += lambda_ / m * Theta1[:, 1:]
    grad2[:, 1:] += lambda_ / m * Theta2[:, 1:]
    return J, np.concatenate([grad1.ravel("F"), grad2.ravel("F")])


def train(params, X, y):
    return minimize(cost, params, (400, 25, 10, X, y, 1), "CG", jac=True, options={"maxiter": 50})


def predict(Theta1, Theta2, X):
    return sigmoid(with_ones(sigmoid(with_ones(X) @ Theta1.T)) @ Theta2.T).argmax(axis=1) + 1


def jax_cost(params, X, y):
    """A call of the compiled cost and gradient, with the data already in JAX's arrays."""
    import jax

    jax.config.update("jax_enable_x64", True)
    jnp = jax.numpy

    def J(params, X, Y):
        T1, T2 = params[:10025].reshape(401, 25), params[10025:].reshape(26, 10)
        z = jax.nn.sigmoid(X @ T1[1:] + T1[0]) @ T2[1:] + T2[0]
        penalty = (jnp.sum(T1[1:] ** 2) + jnp.sum(T2[1:] ** 2)) / 2
        return (jnp.sum(jax.nn.softplus(z) - Y * z) + penalty) / len(X)

    compiled = jax.jit(jax.value_and_grad(J))
    arrays = [jnp.asarray(a) for a in (params, X, np.eye(10)[y - 1])]
    return lambda: jax.block_until_ready(compiled(*arrays))


def sklearn_to_97(X, y):
    """A call that fits MLPClassifier for the fewest passes that reach 97%."""
    from sklearn.neural_network import MLPClassifier

    def fit(passes):
        model = MLPClassifier((25,), activation="logistic", learning_rate_init=0.02, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            return model.set_params(max_iter=passes).fit(X, y)

    passes = next(n for n in range(5, 50) if fit(n).score(X, y) >= 0.97)
    return lambda: fit(passes)
