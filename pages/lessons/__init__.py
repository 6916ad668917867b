"""One file a lesson, each defining LESSON. docs/teaching.md shows how to add one."""
