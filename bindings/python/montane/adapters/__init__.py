"""A `Sandbox` for each agent framework. Import the module of yours: none of them is a dependency of montane."""
