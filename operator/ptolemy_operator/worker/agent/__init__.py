"""The built-in agent, which does a `prompt` task. Its loop and the guard run here, outside the work pod."""
