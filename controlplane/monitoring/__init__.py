"""What probes and Prometheus ask of a server."""
