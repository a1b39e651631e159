"""Ways out: tables for papers, JSON documents, reports, and the server's zip."""
