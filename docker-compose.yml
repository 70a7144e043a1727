# Set NEO4J_PASSWORD (eight characters or more, without "/"). For Neo4j alone: docker compose up -d neo4j
# The scheduler also needs a folder with assocnet.toml and the answers: ./study, or ASSOCNET_STUDY.
# To collect answers as well, set ASSOCNET_PUBLIC_URL, put fullchain.pem and privkey.pem in ./tls (or ASSOCNET_TLS),
# let user 1000 write to the study's directory, and run: docker compose --profile collect up -d
services:
  neo4j:
    image: neo4j:2026.08.1-community
    restart: unless-stopped
    stop_grace_period: 2m # a clean shutdown takes longer than the default of 10s
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_db_query_default__language: CYPHER_5 # as on `assocnet server`
      NEO4J_server_memory_heap_max__size: 2g
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", "wget -q -O /dev/null http://127.0.0.1:7474 || exit 1"]
      interval: 10s
      timeout: 5s
      retries: 12

  scheduler:
    build: .
    restart: unless-stopped
    command: ["schedule", "${ASSOCNET_CRON:-0 3 * * *}", "--now"]
    environment:
      ASSOCNET_DB: bolt://neo4j:7687
      NEO4J_PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own}"
      TZ: "${TZ:-UTC}"
    volumes:
      - "${ASSOCNET_STUDY:-./study}:/study:ro"
    depends_on:
      neo4j:
        condition: service_healthy

  # It runs as the scheduler's user, because only the store's owner can read the store.
  collector:
    profiles: [collect]
    build: .
    restart: unless-stopped
    command: ["collect", "serve", "--public-url", "${ASSOCNET_PUBLIC_URL:-https://localhost/}"]
    network_mode: host # it listens on the host's loopback, where only the proxy reaches it
    volumes:
      - "${ASSOCNET_STUDY:-./study}:/study"

  proxy:
    profiles: [collect]
    image: nginx:stable
    restart: unless-stopped
    network_mode: host # port 443; a published port can hide the clients' addresses from the rate limits
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/nginx.conf:ro
      - "${ASSOCNET_TLS:-./tls}:/etc/nginx/tls:ro"
    depends_on:
      - collector

volumes:
  neo4j-data:
