FROM python:3.13-slim
# implicit's wheels need OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE NOTICE /source/
COPY src /source/src
RUN pip install --no-cache-dir '/source[postgresql]' && useradd --create-home --home-dir /data wantads
USER wantads
ENV WANTADS_SITE=/data/site
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["wantads"]
CMD ["serve", "--host", "0.0.0.0"]
