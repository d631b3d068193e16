from tests.support.review_fixtures import each_git, file, home, model_of_three, repository  # noqa: F401
