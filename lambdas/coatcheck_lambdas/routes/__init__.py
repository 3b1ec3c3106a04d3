"""The routes that every stage has. A workload may add its own."""
