"""What changes things. Each public function here is a command, and a function of the API."""
