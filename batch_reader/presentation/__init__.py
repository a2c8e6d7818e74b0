"""How people see what the service returns. The API, the admin and the commands share it."""
