# The image of the `scheduler` and `collector` services in docker-compose.yml.
FROM python:3.15-slim
COPY pyproject.toml README.md /source/
COPY assocnet /source/assocnet
RUN pip install --no-cache-dir "/source[lemmas]" && rm -r /source && useradd --uid 1000 --create-home assocnet
USER assocnet
WORKDIR /study
ENTRYPOINT ["assocnet"]
