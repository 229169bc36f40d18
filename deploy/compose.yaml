name: wantads

services:
  wantads:
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment:
      PGPASSWORD: ${DATABASE_PASSWORD:?Set DATABASE_PASSWORD}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["site:/data"]
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: wantads
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Set DATABASE_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck: { test: "pg_isready --host 127.0.0.1 --username wantads", interval: 5s }
    restart: unless-stopped

volumes:
  site:
  database:
